"""Tables as spreadsheets really save and open them: CSV, and reading Excel."""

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

    def number(self, line: int, column: int, *, signed: bool = False) -> float:
        text = unicodedata.normalize("NFKC", self.rows[line][column]).strip().lstrip("'+")
        sign = -1 if signed and text.startswith(("-", "\u2212")) else 1
        text = text[1:] if sign < 0 else text
        if re.fullmatch(r"[1-9](,\d{3}|\.000)", text):
            raise self.error(line, f"{text!r} may be in thousands or not; write it without a mark")
        if not re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):
            wanted = "a number" if signed else "a number from 0 up"
            raise self.error(line, f"{self.header[column]} is {text!r}, not {wanted}")
        return sign * float(text.replace(",", "."))

    def error(self, line: int, problem: str) -> InputError:
        return InputError(printable(f"{self.path}, line {line}: {problem}"))


def plain(text: str) -> str:
    """Text without the differences that nobody means: case, spacing, full-width forms."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub("[\u200b\ufeff]", "", text).replace("_", " ").split())


def read_table(
    path: Path,
    wanted: str,
    is_header: Callable[[list[str], list[str]], bool],
    *,
    exact: bool = False,
) -> Table:
    """Find the delimiter and the header, which `is_header` knows by itself and the next row.

    With `exact`, cells keep their spaces and quotes, so that they can be written back unchanged.
    """
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is an old or locked workbook; save it as CSV or .xlsx")
    if start == b"PK\x03\x04":
        readings: Iterable[tuple[dict[int, list[str]], int | None]] = _worksheets(path)
    else:
        text = read_text(path).replace("\0", "")  # padding that some exports leave
        readings = (_split(text, delimiter, exact) for delimiter in ",;\t|")
    damage = ""
    for rows, broken in readings:
        cells = [[plain(cell) for cell in row] for row in list(rows.values())[:20]]
        for index, (first, second) in enumerate(zip(cells, [*cells[1:], []], strict=False)):
            if is_header(first, second):
                if broken:
                    raise InputError(f"{path}, line {broken}: a quotation mark is out of place")
                return _table(path, list(rows.items())[index:])
        if broken and not damage:
            damage = f" (or a quotation mark is out of place on line {broken})"
    raise InputError(f"{path} is not {wanted}{damage}")


def _worksheets(path: Path) -> list[tuple[dict[int, list[str]], None]]:
    import openpyxl

    try:
        sheets = openpyxl.load_workbook(
            io.BytesIO(path.read_bytes()), read_only=True, data_only=True
        ).worksheets
        tables = [[list(map(_cell_text, row)) for row in sheet.values] for sheet in sheets]
    except Exception:
        raise InputError(f"{path} is no workbook that can be read; save it as CSV") from None
    return [({n: row for n, row in enumerate(rows, 1) if any(row)}, None) for rows in tables]


def _cell_text(value: object) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if is_whole else str(value).strip()


def _split(text: str, delimiter: str, exact: bool) -> tuple[dict[int, list[str]], int | None]:
    """The rows that are not blank, and the line on which reading had to stop."""
    csv.field_size_limit(1 << 30)  # Moodle puts a whole online text into one cell
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=not exact, strict=True
    )
    rows, line = {}, 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                rows[line] = row if exact else [_GUARD.sub(r"\1", cell.strip()) for cell in row]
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


def write_table(path: Path, rows: Iterable[Sequence[str]], *, exact: bool = False) -> None:
    """With the mark that makes Excel read UTF-8, and with no cell that it would run.

    With `exact`, cells are left as they are, for a file that goes back to the system it came from.
    """
    text = io.StringIO()
    guarded = ([_FORMULA.sub(r"\1'", cell) for cell in row] for row in rows)
    csv.writer(text).writerows(rows if exact else guarded)
    write_whole(path, "\ufeff" + text.getvalue())
