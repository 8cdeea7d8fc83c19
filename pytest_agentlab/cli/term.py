"""The commands that work on results: marking, confirming, removing, and totals."""

import logging
import secrets
from contextlib import ExitStack
from pathlib import Path

import click

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import count, printable
from pytest_agentlab.cli.classroom import RESULTS, say, show_list
from pytest_agentlab.reports.grades import number


@click.command(epilog="Example: agentlab mark results")
@click.argument("results", type=RESULTS)
@click.option("--port", default=0, help="The port on this machine.  [default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def mark(results: Path, port: int, no_browser: bool) -> None:
    """Open a page for reading answers and giving marks and comments."""
    from werkzeug.serving import make_server

    from pytest_agentlab.term.attempts import open_results
    from pytest_agentlab.term.marking import marking_app
    from pytest_agentlab.term.publish import standing

    with open_results(results) as opened:
        standing(opened)  # an error in a sheet is easier to read here
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    token = secrets.token_urlsafe(24)
    server = make_server("127.0.0.1", port, marking_app(results, token), threaded=True)
    address = f"http://127.0.0.1:{server.port}/{token}/"
    click.echo(f"Marking at {address}\nEach edit is saved at once. Ctrl+C ends.")
    if not no_browser:
        click.launch(address)
    server.serve_forever()


@click.command(epilog="Example: agentlab confirm results student01_1001")
@click.argument("results", type=RESULTS)
@click.argument("students", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Confirm for the whole class.")
def confirm(results: Path, students: tuple[str, ...], everyone: bool) -> None:
    """Keep marks and overrides that were given for another attempt or maximum."""
    from pytest_agentlab.term import entries
    from pytest_agentlab.term.attempts import open_results
    from pytest_agentlab.term.publish import publish, standing

    if bool(students) == everyone:
        raise click.UsageError("name the students, or add --all")
    with open_results(results) as opened:
        now = standing(opened)
        people = [person for name in students for person in now.people.called(name)]
        stale = [e for person in people or now.rows for e in now.entries[person] if e.stale]
        entries.confirm(opened, stale)
        publish(opened)
    say(*opened.notices, f"Confirmed {count(len({entry.key for entry in stale}), 'row')}.")


@click.command(epilog="Example: agentlab remove results student01_1001 --attempt 2")
@click.argument("results", type=RESULTS)
@click.argument("student")
@click.option("--attempt", "only", type=int, metavar="N", help="Remove only this attempt.")
@click.option("--undo", is_flag=True, help="Bring back what was removed.")
def remove(results: Path, student: str, only: int | None, undo: bool) -> None:
    """Take out an entry that was added by mistake. Its files are kept."""
    from pytest_agentlab.term.attempts import open_results
    from pytest_agentlab.term.publish import publish, standing

    with open_results(results) as opened:
        people = standing(opened).people.called(student)
        senders = {student, *(sender for person in people for sender in person.senders)}
        found = [a for a in opened.attempts if a.sender in senders and only in (None, a.number)]
        if not found or (only and len(found) > 1):
            known = ", ".join(attempt.id for person in people for attempt in person.attempts)
            raise InputError(
                printable(f"that names no single attempt; there are: {known or 'none'}")
            )
        for attempt in found:
            attempt.removed = not undo
            opened.save(attempt)
        rows = publish(opened).rows
    say(
        *opened.notices,
        f"{'Brought back' if undo else 'Removed'} {', '.join(a.id for a in found)}.",
    )
    own = {person.student for person in people} | {student}
    show_list(
        "Now", [f"{r.student}: {number(r.score) or r.reason}" for r in rows if r.student in own]
    )


@click.command(epilog="Example: agentlab gradebook lab1 lab2 --weights 40,60 --out term.csv")
@click.argument("results", nargs=-1, required=True, type=RESULTS)
@click.option("--weights", metavar="N,N,...", help="One for each lab.  [default: all equal]")
@click.option(
    "--out",
    default="term.csv",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The CSV to write.",
)
def gradebook(results: tuple[Path, ...], weights: str | None, out: Path) -> None:
    """Join the results of several labs into one weighted table."""
    from pytest_agentlab.term.attempts import open_results
    from pytest_agentlab.term.publish import claim_export, current_rows, note_export
    from pytest_agentlab.term.tables import write_table
    from pytest_agentlab.term.totals import term_table

    shares = _weights(weights, len(results))
    if len({folder.resolve() for folder in results}) < len(results):
        raise InputError("one results folder is named twice")
    with ExitStack() as stack:
        opened = [stack.enter_context(open_results(folder)) for folder in results]
        claim_export(opened, out)
        labs = {each.lab.id: current_rows(each) for each in opened}
        if len(labs) < len(opened):
            raise InputError(
                "two of these folders hold the same lab; grade all its downloads into one"
            )
        header, *rows = table = term_table(labs, dict(zip(labs, shares, strict=True)))
        write_table(out, table)
        for each in opened:
            note_export(each, out)
            say(*each.notices)
    say(f"Wrote {count(len(rows), 'student')} to {out}.")
    show_list("No total, since a score waits for staff", [row[0] for row in rows if not row[-2]])
    show_list(
        "To look at; no score counts as 0", [f"{row[0]}: {row[-1]}" for row in rows if row[-1]]
    )


def _weights(text: str | None, labs: int) -> list[float]:
    try:
        shares = [float(each.strip(" %")) for each in text.split(",")] if text else [1.0] * labs
    except ValueError:
        shares = []
    if len(shares) != labs or not all(0 <= each < 1e9 for each in shares) or not any(shares):
        raise InputError(f"--weights needs {count(labs, 'number')} from 0 up, with commas between")
    return shares
