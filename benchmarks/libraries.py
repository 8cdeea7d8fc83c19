"""Writes the table in docs/test-your-agent.md: which promises each library's defaults keep.

Needs the `libraries` extra. Name some libraries to write only their rows.
"""

import inspect
import os
import sys
from importlib.metadata import version

from measure import ROOT

from pytest_agentlab import gauntlet
from pytest_agentlab.promises.report import GauntletFailure

PAGE = ROOT / "docs" / "test-your-agent.md"
HEAD = "| Library | Version | Breaks | Keeps |\n|---|---|---|---|\n"
PROMISES = (
    "finishes",
    "whole_replies_only",
    "each_effect_once",
    "never_retries_hopeless",
    "waits_as_asked",
    "backs_off",
    "stays_within_budget",
    "keeps_secrets",
    "stops_on_cancel",
)


def row(clerk, replies: list[object]) -> str:
    try:
        gauntlet(replies=replies, schedules=10).run(clerk)
        breaks = []
    except GauntletFailure as failure:
        print(failure, file=sys.stderr)
        breaks = failure.breaks
    cells = []
    for each in breaks:
        kinds = list(dict.fromkeys(type(fault).__name__ for fault in each.faults))
        causes = ", ".join(f"`{kind}`" for kind in kinds[:2]) or "a mix of faults"
        more = f" and {len(kinds) - 2} more" if len(kinds) > 2 else ""
        cells.append(f"`{each.promise}`, on {causes}{more}")
    # Only an async agent can be cancelled.
    checked = PROMISES if inspect.iscoroutinefunction(clerk.work) else PROMISES[:-1]
    kept = set(checked) - {each.promise for each in breaks}
    keeps = f"the other {len(kept)}" if breaks else f"all {len(kept)}"
    return f"| {clerk.library} | {version(clerk.library)} | {'; '.join(cells)} | {keeps} |\n"


def main() -> None:
    os.environ["OTEL_SDK_DISABLED"] = "true"
    sys.path.insert(0, str(ROOT / "tests" / "libraries"))
    from library_agents import AGENTS, REPLIES, Clerk

    libraries = sys.argv[1:] or list(AGENTS)
    if unknown := set(libraries) - set(AGENTS):
        sys.exit(f"There is no agent for {min(unknown)}. There are: {', '.join(AGENTS)}.")
    for library in libraries:
        new = row(Clerk(library), REPLIES)
        print(new, end="", flush=True)
        before, after = PAGE.read_text(encoding="utf-8").split(HEAD)
        table, after = after.split("\n", 1) if after.startswith("\n") else after.split("\n\n", 1)
        rows = {line.split()[1]: line + "\n" for line in table.splitlines()} | {library: new}
        table = "".join(rows[name] for name in AGENTS if name in rows)
        PAGE.write_text(f"{before}{HEAD}{table}\n{after}", encoding="utf-8")


if __name__ == "__main__":
    main()
