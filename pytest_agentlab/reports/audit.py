"""What an audit found, as plain data and as the table that an instructor reads."""

import textwrap
from dataclasses import dataclass, field

import click

from pytest_agentlab.basics.text import printable


@dataclass(frozen=True)
class Row:
    """One promise about a lab's checks. The first line of a gap is its headline."""

    name: str
    summary: str
    gaps: list[str] = field(default_factory=list)
    tried: bool = True  # False when there was nothing to try, or it was left out
    advice: list[str] = field(default_factory=list)  # findings that do not fail the audit


@dataclass(frozen=True)
class Audit:
    lab: str
    rows: list[Row]
    feedback: dict[str, str] = field(default_factory=dict)  # what each wrong answer is told

    @property
    def gaps(self) -> list[str]:
        return [gap for row in self.rows for gap in row.gaps]


def render(audit: Audit, *, verbose: bool = False) -> str:
    lines = [click.style(printable(audit.lab), bold=True)]
    width = max(len(row.name) for row in audit.rows)
    for row in audit.rows:
        lines.append(f"  {_mark(row)}  {row.name:{width}}  {row.summary}")
    advice = [text for row in audit.rows for text in row.advice]
    details = []
    if verbose:
        details += [f"{name} is told:\n{message}" for name, message in audit.feedback.items()]
        details += [f"Tip: {text}" for text in advice]
    elif advice:
        lines += ["", "A tip does not fail the audit. Add -v to read each one."]
    for text in [*details, *audit.gaps]:
        headline, _, detail = printable(text).partition("\n")
        lines += ["", click.style(headline, bold=True)]
        lines += textwrap.indent(detail, "    ").splitlines()
    return "\n".join(lines)


def _mark(row: Row) -> str:
    if row.gaps:
        return click.style("GAP", fg="red")
    if row.advice:
        return click.style("tip", fg="yellow")
    return click.style("ok ", fg="green") if row.tried else "-  "
