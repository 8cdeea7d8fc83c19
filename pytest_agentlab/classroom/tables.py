"""CSV as spreadsheets really save and open it, and writing a file in one step."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import write_whole
from pytest_agentlab.basics.text import printable

# Where a spreadsheet may start a cell, and would take what follows for a formula.
_FORMULA = re.compile(r"(^|;)(?=\s*[=+@\uff1d-])(?![-+]?[\d.,]*$)")
_GUARD = re.compile(r"(^|;)'(?=\s*[=+@\uff1d-])")


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line; none is blank or shorter than the header

    def column(self, *names: str) -> int | None:
        """The column of the first of `names` that there is, however it is spaced or cased."""
        titles = [plain(title) for title in self.header]
        found = next((plain(name) for name in names if plain(name) in titles), None)
        if found is not None and titles.count(found) > 1:
            raise InputError(f"{self.path} has two columns called {printable(found)!r}")
        return None if found is None else titles.index(found)

    def number(self, line: int, column: int) -> float:
        text = unicodedata.normalize("NFKC", self.rows[line][column]).strip().lstrip("'+")
        if re.fullmatch(r"[1-9](,\d{3}|\.000)", text):
            raise self.error(line, f"{text!r} may be in thousands or not; write it without a mark")
        if not re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):
            raise self.error(line, f"{self.header[column]} is {text!r}, not a number from 0 up")
        return float(text.replace(",", "."))

    def error(self, line: int, problem: str) -> InputError:
        return InputError(printable(f"{self.path}, line {line}: {problem}"))


def plain(text: str) -> str:
    """Text without the differences that nobody means: case, spacing, full-width forms."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub("[\u200b\ufeff]", "", text).replace("_", " ").split())


def read_table(path: Path, wanted: str, is_header: Callable[[list[str], list[str]], bool]) -> Table:
    """Find the delimiter and the header, which `is_header` knows by itself and the next row."""
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook; save it as CSV")
    text, damage = read_text(path), ""
    for delimiter in ",;\t|":
        rows, broken = _split(text, delimiter)
        cells = [[plain(cell) for cell in row] for row in list(rows.values())[:20]]
        for index, (first, second) in enumerate(zip(cells, [*cells[1:], []], strict=False)):
            if len(first) > 1 and is_header(first, second):
                if broken:
                    raise InputError(f"{path}, line {broken}: a quotation mark is out of place")
                return _table(path, list(rows.items())[index:])
        if broken and not damage:
            damage = f" (or a quotation mark is out of place on line {broken})"
    raise InputError(f"{path} is not {wanted}{damage}")


def _split(text: str, delimiter: str) -> tuple[dict[int, list[str]], int | None]:
    """The rows that are not blank, and the line on which reading had to stop."""
    csv.field_size_limit(1 << 30)  # Moodle puts a whole online text into one cell
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                rows[line] = [_GUARD.sub(r"\1", cell.strip()) for cell in row]
            line = reader.line_num + 1
    except csv.Error:
        return rows, line
    return rows, None


def _table(path: Path, rows: list[tuple[int, list[str]]]) -> Table:
    (_, header), *body = rows
    body = [(line, row + [""] * (len(header) - len(row))) for line, row in body if row != header]
    # A sheet may start some columns in, or drag empty ones along.
    margin = min(next(i for i, cell in enumerate(row) if cell) for _, row in rows)
    width = max(index for index, cell in enumerate(header) if cell) + 1
    kept = {line: row[margin:width] + [*filter(None, row[width:])] for line, row in body}
    return Table(path, header[margin:width], kept)


def write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """With the mark that makes Excel read UTF-8, and with no cell that it would run."""
    text = io.StringIO()
    csv.writer(text).writerows([_FORMULA.sub(r"\1'", cell) for cell in row] for row in rows)
    write_whole(path, "\ufeff" + text.getvalue())
