"""What an audit found, as plain data and as the table that an instructor reads."""

import textwrap
from dataclasses import dataclass, field

import click

from pytest_agentlab.basics.text import printable


@dataclass(frozen=True)
class Row:
    """One promise about a lab's checks. A gap's first line stands alone."""

    name: str
    summary: str
    gaps: list[str] = field(default_factory=list)
    tried: bool = True  # False when there was nothing to try, or it was left out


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
        mark, colour = ("GAP", "red") if row.gaps else ("ok", "green") if row.tried else ("-", None)
        lines.append(f"  {click.style(f'{mark:3}', fg=colour)}  {row.name:{width}}  {row.summary}")
    told = [f"{name} is told:\n{message}" for name, message in audit.feedback.items()]
    for text in [*(told if verbose else []), *audit.gaps]:
        headline, _, detail = printable(text).partition("\n")
        lines += ["", click.style(headline, bold=True)]
        lines += textwrap.indent(detail, "    ").splitlines()
    return "\n".join(lines)
