"""`agentlab mark`: a page on loopback for reading answers and typing marks."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import flask

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.reports.html import marking_page
from pytest_agentlab.term.attempts import Results, open_results
from pytest_agentlab.term.entries import COLUMNS, MARKS, OVERRIDES, confirm, read_sheet
from pytest_agentlab.term.publish import Standing, publish, standing
from pytest_agentlab.term.roster import Person
from pytest_agentlab.term.tables import write_table

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'"


class Conflict(InputError):
    """Someone else has changed the cell."""


def marking_app(folder: Path, token: str) -> flask.Flask:
    """Every address starts with the token, so another user of this machine cannot guess one."""
    app, lock = flask.Flask(__name__), threading.Lock()
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]

    @contextmanager
    def opened() -> Iterator[Results]:
        with lock, open_results(folder) as results:
            yield results

    @app.before_request
    def check_token() -> tuple[str, int] | None:
        given = flask.request.path.split("/")[1]
        if secrets.compare_digest(given.encode(), token.encode()):
            return None
        return "This address has the wrong token. Use the one that `agentlab mark` printed.", 403

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers["Content-Security-Policy"] = f"{_POLICY}; frame-ancestors 'none'"
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["Cache-Control"] = "no-store"
        return response

    @app.errorhandler(InputError)
    def explain(error: InputError) -> flask.Response:
        return flask.Response(
            str(error), 409 if isinstance(error, Conflict) else 400, mimetype="text/plain"
        )

    @app.get(f"/{token}/marking.js")
    def script() -> flask.Response:
        return flask.send_file(Path(__file__).with_name("marking.js"), "text/javascript")

    @app.get(f"/{token}/")
    def page() -> str:
        with opened() as results:
            return _page(
                results, flask.request.args.get("student"), flask.request.args.get("attempt")
            )

    @app.post(f"/{token}/save")
    def save() -> dict[str, Any]:
        edit = flask.request.get_json()
        with opened() as results:
            if edit.get("confirm"):
                now = standing(results)
                confirm(results, now.entries[_seen(now, edit)])
            else:
                _save(results, edit)
            rows = publish(results).rows
        row = next(each for each in rows if each.student == edit["student"])
        return {"score": row.score, "status": row.status, "reason": row.reason}

    return app


def _page(results: Results, student: str | None, attempt_id: str | None) -> str:
    now = standing(results)
    firsts = {person.group or person.student: person for person in reversed(now.rows)}
    rows = [row for person, row in now.rows.items() if person in firsts.values()]
    queue = [row for row in rows if row.status == "review"]
    if not rows:
        raise InputError(f"{results.folder} has no students")
    person = now.people.called(student or (queue or rows)[0].student)[0]
    attempt = next((each for each in person.attempts if each.id == attempt_id), person.newest)
    typed = {
        (e.sheet, e.item): e
        for e in now.entries[person]
        if _owner(now, e.cells) == _unit(now, person)
    }
    return marking_page(
        lab=results.lab,
        hand_marked=results.settings.hand_marked,
        row=now.rows[person],
        rows=rows,
        person=person,
        attempt=attempt,
        work=results.work(attempt) if attempt else None,
        typed={key: entry.cells for key, entry in typed.items()},
        stale=any(entry.stale for entry in now.entries[person]),
    )


def _save(results: Results, edit: dict[str, str]) -> None:
    """Change one cell, provided that it still holds what the page showed."""
    now, sheet, column = standing(results), edit["sheet"], edit["column"]
    if (
        sheet not in (MARKS, OVERRIDES)
        or column in ("student", "item")
        or column not in COLUMNS[sheet]
    ):
        raise InputError("there is no such cell")
    person, path = _seen(now, edit), results.folder / sheet
    table, before = read_sheet(path), path.read_bytes() if path.exists() else b""
    header = table.header + [title for title in COLUMNS[sheet] if table.column(title) is None]
    at = {
        t: header.index(t) if table.column(t) is None else table.column(t) or 0
        for t in COLUMNS[sheet]
    }
    rows = {n: row + [""] * (len(header) - len(row)) for n, row in table.rows.items()}
    own = [e for e in now.entries[person] if (e.sheet, e.item) == (sheet, edit["item"])]
    own = [entry for entry in own if _owner(now, entry.cells) == _unit(now, person)]
    current = own[0].cells[column] if own else ""
    if current not in (edit["was"], edit["value"]):
        raise Conflict(current)
    line = own[0].line if own else max(rows, default=0) + 1
    cells = (
        own[0].cells if own else {"student": person.group or person.student, "item": edit["item"]}
    )
    cells = cells | {column: edit["value"].strip()}
    row = rows[line] = rows.get(line, [""] * len(header))[: len(header)]
    for title in COLUMNS[sheet]:
        row[at[title]] = cells.get(title, "")
    is_empty = not any(
        cells.get(title) for title in COLUMNS[sheet] if title not in ("student", "item")
    )
    if is_empty or (column == "score" and not cells["score"]):
        del rows[line]
    write_table(path, [header, *rows.values()])
    try:
        standing(results)
    except InputError as error:
        path.write_bytes(before)
        raise InputError(str(error).partition(": ")[2]) from None


def _seen(now: Standing, edit: dict[str, str]) -> Person:
    """The student of an edit. It must be about the attempt that counts now."""
    person = now.people.called(edit["student"])[0]
    if edit["attempt"] != (person.newest.id if person.newest else ""):
        raise InputError("a newer attempt has come in; load the page again")
    return person


def _unit(now: Standing, person: Person) -> list[Person]:
    return now.people.called(person.group or person.student)


def _owner(now: Standing, cells: dict[str, str]) -> list[Person]:
    return now.people.called(cells["student"])
