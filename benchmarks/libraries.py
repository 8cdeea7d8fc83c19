"""Writes the table in docs/test-your-agent.md: which promises each library's defaults keep.

Needs the `libraries` extra.
"""

import inspect
import os
import re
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
        gauntlet(replies=replies).run(clerk)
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

    table = HEAD + "".join(row(Clerk(library), REPLIES) for library in AGENTS)
    text = PAGE.read_text(encoding="utf-8")
    text, found = re.subn(re.escape(HEAD) + r"(\|.*\n)*", lambda _: table, text)
    if not found:
        sys.exit(f"{PAGE} has no table that starts with:\n{HEAD}")
    PAGE.write_text(text, encoding="utf-8")
    print(table)


if __name__ == "__main__":
    main()
