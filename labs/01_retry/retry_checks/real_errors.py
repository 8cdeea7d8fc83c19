"""The real errors of errors.jsonl, as cases for classify_error."""

import builtins
import json
from pathlib import Path

from retry_checks.exceptions import Case, error, named


def _real(row):
    name = (row["exception"] or "APIError").rpartition(".")[2]
    attributes = {"status_code": row["status"]} if row["status"] else {}
    return Case(
        error(row["message"], cls=getattr(builtins, name, None) or named(name), **attributes),
        row["type"].upper(),
        f"The table gets this real error right ({row['id']} in errors.jsonl).",
        "Go down the table with it, and then down your own rules. Where do the two part?",
    )


_lines = (Path(__file__).parent.parent / "errors.jsonl").read_text(encoding="utf-8").splitlines()
_rows = [json.loads(line) for line in _lines]
EVERY = [_real(row) for row in _rows]
GRADED = [case for case, row in zip(EVERY, _rows, strict=True) if row["graded"]]


def count_right(lab, cases):
    right = 0
    for case in cases:
        try:
            right += lab.classify_error(case.error.make()) is lab.ErrorType[case.expected]
        except NotImplementedError:
            raise
        except Exception:  # a crash on an error that is not graded costs no points
            continue
    return right
