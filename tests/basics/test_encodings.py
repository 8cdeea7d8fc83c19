"""Text comes back as it was typed, or the user is told which encoding was taken."""

import io

import pytest
from school import zipped

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.classroom.archives import members

SHEET = "student,score,reason\n{}_1001,87.5,Sent the right file by mail\n"


@pytest.mark.parametrize(
    ("name", "encoding", "said"),
    [
        ("Größe", "cp1252", "cp1252"),
        ("Conceição", "cp1252", "cp1252"),
        ("张三", "gbk", "gb18030"),
        ("陳大文", "big5", "big5hkscs"),
        ("山田太郎", "shift_jis", "cp932"),
        ("Иванов", "cp1251", "cp1251"),
        ("张三", "utf-8-sig", None),
        ("张三", "utf-16", None),
        ("张三", "utf-16-be", None),
    ],
)
def test_a_sheet_is_read_as_typed_and_a_guess_is_named(tmp_path, caplog, name, encoding, said):
    path = tmp_path / "sheet.csv"
    path.write_bytes(SHEET.format(name).replace("\n", "\r\n").encode(encoding))
    assert read_text(path) == SHEET.format(name)
    guesses = [message.partition(". If")[0] for message in caplog.messages]
    assert guesses == ([f"Read {path} as {said}"] if said else [])


def test_the_user_can_name_the_encoding_of_what_is_not_unicode(tmp_path, monkeypatch, caplog):
    korean, plain = tmp_path / "korean.csv", tmp_path / "plain.csv"
    korean.write_bytes("김민수".encode("cp949"))
    plain.write_bytes("김민수".encode())
    monkeypatch.setenv("AGENTLAB_ENCODING", "cp949")
    assert (read_text(korean), read_text(plain), caplog.messages) == ("김민수", "김민수", [])
    monkeypatch.setenv("AGENTLAB_ENCODING", "korean please")
    with pytest.raises(InputError, match="no encoding"):
        read_text(korean)


def test_an_answer_gets_a_note_on_a_guess_and_can_name_its_own_encoding():
    assert (
        "was read as cp1252" in Answer.from_bytes("a.py", "x = 'Größe'".encode("cp1252")).notes[0]
    )
    source = "# coding: cp1250\nx = 'żółć'\n"
    for encoding in ("cp1250", "utf-8"):  # an editor that converts a file leaves that line behind
        answer = Answer.from_bytes("a.py", source.encode(encoding))
        assert (answer.source, answer.notes) == (source, [])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Jääskeläinen", "cp437"), ("刘芳", "gbk"), ("陳大文", "big5"), ("张三", "utf-8")],
)
def test_an_unmarked_name_in_a_zip_is_read_as_typed(name, encoding):
    raw, rest = name.encode(encoding), "_11_assignsubmission_file/retry.py"
    data = zipped({"Q" * len(raw) + rest: "", "marked ü.py": ""}).replace(b"Q" * len(raw), raw)
    found = [file.name for file in members(io.BytesIO(data), "class.zip", 9)]
    assert found == [name + rest, "marked ü.py"]
