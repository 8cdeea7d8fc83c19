"""A course in another language: what learners get and see, and keeping it up to date."""

import json
import shutil
import subprocess
import sys
import zipfile

import polib
import pytest
import toy
from authoring_kit import (
    CHECKS,
    HIDDEN,
    SOLUTION,
    agentlab,
    edit,
    files_in,
    git,
    write,
    write_course,
)

from pytest_agentlab.authoring.files import write_new
from pytest_agentlab.authoring.messages import Checks
from pytest_agentlab.authoring.workspace import learner_copy
from pytest_agentlab.basics.course import Lab, find_labs
from pytest_agentlab.basics.errors import InputError

pytestmark = pytest.mark.slow
LAB = "labs/01_shop"
WRONG = SOLUTION.replace(">=", ">").replace("BEGIN SOLUTION", "").replace("END SOLUTION", "")
CHINESE = {
    "Charges postage under 50.": "不满 50 收邮费。",
    "Which side is 50 on?": "50 算在哪一边？",
    "Adds up.": "累加金额。",
    "Is right about any total.": "任何总额都算对。",
    "Think big.": "想想很大的数。",
}


def handout(title, hint, text):
    hints = "".join(f"<details><summary>{hint} {n}</summary>{text}</details>\n" for n in (1, 2, 3))
    return f"# {title}\n" + "".join(f"\n## `{task}`\n\n{hints}" for task in ("postage", "Till"))


def translate(course, language, text, words):
    write(course, {f"{LAB}/README.{language}.md": text})
    agentlab(course, "translate", language)
    for path in course.glob(f"**/messages.{language}.po"):
        catalogue = polib.pofile(path)
        for entry in catalogue:
            entry.msgstr = words.get(entry.msgid, entry.msgstr)
        catalogue.save()
    agentlab(course, "stamp", f"{LAB}/README.{language}.md")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = write_course(tmp_path_factory.mktemp("translated"), hidden=HIDDEN)
    text = handout("商店", "提示", "试一试。") + "\n本文由模型译自[英文原文](README.md)。\n"
    translate(folder, "zh", text, CHINESE)
    return folder


@pytest.fixture
def course(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def copy_of(course, language):
    """A learner's copy with a wrong answer in it. It uses the installed grader."""
    files, folder = learner_copy(find_labs(course), language), course.parent / str(language)
    write_new(folder, {n: data for n, data in files.items() if n.startswith(("labs", "note"))})
    write(folder, {f"{LAB}/shop.py": WRONG})
    return folder


def problems(course):
    done = agentlab(course, "build", "--check")
    assert done.exit_code == 1
    return done.output


def test_the_copy_has_its_texts_in_chinese_and_its_code_unchanged(built):
    english, chinese = (learner_copy(find_labs(built), each) for each in (None, "zh"))
    assert "| [商店](<labs/01_shop/README.md>) |" in chinese["README.md"].decode()
    assert chinese[f"{LAB}/README.md"].decode().endswith("[英文原文](README.en.md)。\n")
    assert chinese[f"{LAB}/README.en.md"] == english[f"{LAB}/README.md"]
    for name in ("notebooks/01_shop.ipynb", "notebooks/00_tour.ipynb"):
        pairs = zip(*(json.loads(each[name])["cells"] for each in (english, chinese)), strict=True)
        for one, other in pairs:
            assert (one["source"] == other["source"]) == (one["cell_type"] == "code")
    differing = {name for name in english if english[name] != chinese.get(name)}
    assert not [name for name in differing if not name.endswith((".md", ".ipynb"))]


def test_the_same_answer_gets_the_same_result_in_both_languages(course):
    screens, results = {}, {}
    for language in ("en", "zh"):
        copy = copy_of(course, language)
        screens[language] = toy.run_pytest(copy, "labs").screen
        results[language] = agentlab(copy, "ci", "--json", "r.json"), (copy / "r.json").read_bytes()
    assert results["en"][1] == results["zh"][1]
    assert json.loads(results["zh"][1])["score"] == 40
    assert "Score: 40/100" in screens["en"]
    for screen in (screens["zh"], results["zh"][0].output):
        assert (
            "postage: 不满 50 收邮费。\n  Expected 0, but got 5.\n  输入：     postage(50)"
            in screen
        )
        assert "  提示：     50 算在哪一边？\n" in screen
        assert "得分：40/100" in screen


def test_hints_come_from_the_translated_handout(course):
    shown = agentlab(copy_of(course, "zh"), "hint", "postage").output
    assert shown == "postage（01_shop）的提示 1/3\n\n  试一试。\n\n再运行一次可以看下一条提示。\n"


def test_a_course_may_be_written_in_chinese_alone(tmp_path):
    checks = CHECKS.replace("Charges postage under 50.", "不满 50 收邮费。")
    course = write_course(tmp_path, checks=checks)
    text = handout("商店", "提示", "试一试。") + "<details><summary>示例 1</summary>无</details>"
    write(course, {"labs/language.toml": 'language = "zh"', f"{LAB}/README.md": text})
    agentlab(course, "build")
    assert agentlab(course, "translate", "zh").output == "Everything is translated.\n"
    assert not list(course.rglob("*.po"))
    assert "## 你的得分" in (course / "notebooks/01_shop.ipynb").read_text("utf-8")
    assert Lab(course / LAB).hints("Till") == ["试一试。"] * 3
    write(course, {f"{LAB}/shop.py": WRONG})
    screen = agentlab(course, "ci").output
    assert "  未通过  postage    0/60\n" in screen
    assert "postage: 不满 50 收邮费。" in screen


def test_a_third_language_needs_only_files_in_the_course(course):
    words = {"Score: {points}": "Note : {points}", "Which side is 50 on?": "Et pour 50 ?"}
    words |= {"failed": "non réussi", "Hint:": "Indice :", "passed": "{broken}"}
    translate(course, "fr", handout("Boutique", "Indice", "Essayez."), words)
    assert "labs/messages.fr.po has " in problems(course)
    copy = copy_of(course, "fr")
    screen = agentlab(copy, "ci").output
    assert screen.startswith("Boutique ")
    assert "  non réussi  postage    0/60\n  passed      Till      40/40\n" in screen
    assert "  Indice :   Et pour 50 ?\n\nNote : 40/100\n" in screen
    assert "Essayez." in agentlab(copy, "hint", "Till").output


def test_a_changed_handout_fails_the_build_until_it_is_stamped(course):
    edit(course / LAB / "README.md", "# Shop", "# The shop")
    agentlab(course, "build")
    assert f"run `agentlab stamp {LAB}/README.zh.md`" in problems(course)
    agentlab(course, "stamp", f"{LAB}/README.zh.md")
    assert agentlab(course, "build", "--check").exit_code == 0
    assert (course / LAB / "README.zh.md").read_text("utf-8").count("<!--") == 1


def test_a_translation_must_keep_the_tasks(course):
    edit(course / LAB / "README.zh.md", "`Till`", "收银台")
    assert "README.zh.md must have the names in the headings" in problems(course)


def test_a_changed_hint_fails_the_build_and_its_old_translation_is_kept(course):
    edit(course / LAB / "test_shop.py", "Which side is 50 on?", "And 50?")
    shown = problems(course)
    assert "messages.zh.po has 1 message to translate, such as 'And 50?'" in shown
    assert "messages.zh.po has 1 outdated message" in shown
    assert "outdated" not in agentlab(course, "translate", "zh").output
    catalogue = polib.pofile(course / LAB / "messages.zh.po")
    assert [entry.msgid for entry in catalogue.untranslated_entries()] == ["And 50?"]
    assert [entry.msgstr for entry in catalogue.obsolete_entries()] == ["50 算在哪一边？"]


def test_no_hidden_title_or_hint_is_handed_out(built):
    assert "想想很大的数" in (built / "solutions/01_shop/messages.zh.po").read_text("utf-8")
    copy = b"".join(learner_copy(find_labs(built), "zh").values()).decode(errors="replace")
    for secret in ("Think big.", "Is right about any total."):
        assert secret not in copy
        assert CHINESE[secret] not in copy


@pytest.mark.parametrize("folder", [LAB, "labs"])
@pytest.mark.parametrize("mark", ["", "#~ "])
def test_the_gate_refuses_a_catalogue_with_a_hidden_hint(course, folder, mark):
    with open(course / folder / "messages.zh.po", "a", encoding="utf-8") as file:
        file.write(f'\n{mark}msgid "Think big."\n{mark}msgstr "想想很大的数。"\n')
    with pytest.raises(InputError, match="holds text of a hidden check, 'Think big.'"):
        learner_copy(find_labs(course))


def test_a_check_that_becomes_hidden_takes_its_translation_along(course):
    edit(course / LAB / "test_shop.py", "Adds up.", "Sums.")
    edit(course / "solutions/01_shop/test_hidden.py", "Is right about any total.", "Adds up.")
    agentlab(course, "translate", "zh")
    assert "累加金额" not in (course / LAB / "messages.zh.po").read_text("utf-8")
    assert "累加金额" in (course / "solutions/01_shop/messages.zh.po").read_text("utf-8")


def test_hints_are_found_through_names_calls_and_choices(tmp_path):
    source = """
        TABLE = {"a key": "From a table."}
        def check(reason, hint): ...
        def advice(n):
            return f"Read rule {n} again." if n else TABLE.get(n, "")
        def test_by_name(lab):
            reason, hint = "A reason.", "Assigned."
            check("Another reason.", "Passed.")
            fail(reason, hint=hint or advice(1))
    """
    write(tmp_path, {"test_a.py": source})
    found = Checks([tmp_path / "test_a.py"]).messages
    assert found == ["By name", "Assigned.", "Passed.", "Read rule {n} again.", "From a table."]


def test_bad_input_is_named(course):
    assert (
        "no language 'fr'; it has: en, zh" in agentlab(course, "release", "x", "--lang=fr").output
    )
    assert "not the code of a language" in agentlab(course, "translate", "../x").output
    assert "not a translated handout" in agentlab(course, "stamp", f"{LAB}/README.md").output
    write(course, {f"{LAB}/messages.zh.po": "msgid oops\nnonsense"})
    assert "messages.zh.po is damaged" in problems(course)
    write(course, {"labs/language.toml": "language = 3"})
    assert "language.toml must name a language" in problems(course)


def test_a_damaged_catalogue_does_not_hide_the_score(course):
    copy = copy_of(course, "zh")
    write(copy, {f"{LAB}/messages.zh.po": "nonsense"})
    screen = toy.run_pytest(copy, "labs").screen
    assert "Score: 40/100" in screen
    assert "damaged" in screen


def test_a_release_keeps_its_language_and_an_update_keeps_the_work(course, tmp_path):
    release, clone = tmp_path / "release", tmp_path / "clone"
    assert agentlab(course, "release", release, "--lang", "zh").exit_code == 0
    git(tmp_path, "clone", "--quiet", release, clone)
    write(clone, {f"{LAB}/shop.py": WRONG})
    edit(course / LAB / "README.zh.md", "# 商店", "# 小商店")
    assert agentlab(course, "release", release).exit_code == 0
    assert "已更新 3 个文件" in agentlab(clone, "update").output
    assert Lab(clone / LAB).title == "小商店"
    assert agentlab(course, "release", release, "--lang", "en").exit_code == 0
    agentlab(clone, "update")
    assert "Score: 40/100" in agentlab(clone, "ci").output
    assert "Think big" not in git(release, "log", "--patch", "main", "--", "labs")


def test_feedback_is_in_the_language_that_the_results_remember(course, tmp_path):
    write(tmp_path, {"in/student01.py": WRONG})
    out, grade = tmp_path / "results", ["grade", "--lab=1", "--unconfined"]
    agentlab(course, *grade, tmp_path / "in", "--out", out)
    before = files_in(out)
    agentlab(course, *grade, "--out", out, "--lang=zh")
    agentlab(course, *grade, "--out", out)
    after = files_in(out)
    changed = {name for name in before if before[name] != after[name] and name[0] != "."}
    assert changed == {"students/student01/feedback.html"}
    page = after[changed.pop()].decode()
    for text in ('lang="zh"', "<h1>商店</h1>", "50 算在哪一边？", "任何总额都算对。", "（隐藏）"):
        assert text in page


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_an_exported_autograder_speaks_the_language(course, tmp_path):
    agentlab(course, "export", "gradescope", "--lab=1", "--out=../a.zip", "--lang=zh")
    agentlab(course, "export", "classroom50", "--lab=1", "--out=../public", "--lang=zh")
    with zipfile.ZipFile(tmp_path / "public/grader.zip") as public:
        assert not [name for name in public.namelist() if b"Think big" in public.read(name)]
    shutil.unpack_archive(tmp_path / "a.zip", source := tmp_path / "source")
    write(tmp_path, {"in/shop.py": WRONG})
    command = [sys.executable, source / "autograde.py", source, tmp_path / "in", tmp_path / "r"]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    result = json.loads((tmp_path / "r").read_bytes())
    assert result["score"] == 65
    assert "postage: 任何总额都算对。" in [test["name"] for test in result["tests"]]
    assert result["tests"][0]["output"].endswith("提示：     50 算在哪一边？")
