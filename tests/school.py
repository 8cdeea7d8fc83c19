"""Submissions as students hand them in, and `agentlab` as an instructor runs it."""

import contextlib
import csv
import io
import json
import zipfile

from click.testing import CliRunner

from pytest_agentlab.cli import main


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def gbk_zipped(name, content):
    """A zip from a Chinese Windows, whose names are GBK with no mark."""
    raw = name.encode("gbk")
    return zipped({"Q" * len(raw): content}).replace(b"Q" * len(raw), raw)


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


def nested(content, levels):
    data = zipped({"toy.py": content})
    for _ in range(levels - 1):
        data = zipped({"inner.zip": data})
    return data


def claiming(size, count):
    """A small zip whose index says that each of its files unpacks to `size` bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for n in range(count):
            archive.writestr(f"data{n}.bin", b"\0")
            archive.filelist[-1].file_size = size
    return data.getvalue()


def notebook(*sources, output=""):
    """A source that starts with MD: is a Markdown cell."""
    outputs = [{"output_type": "stream", "name": "stdout", "text": output}]
    cells = [
        {"cell_type": "markdown", "id": "same", "metadata": {}, "source": source[3:]}
        if source.startswith("MD:")
        else {"cell_type": "code", "id": "same", "source": source, "outputs": outputs}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def workbook(rows):
    import openpyxl

    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def agentlab(course, *arguments):
    with contextlib.chdir(course):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {row["student"]: row for row in rows(out / "grades.csv")}
