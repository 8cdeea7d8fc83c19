"""Keeps a failed attempt's commit as the last good one."""

BREAKS = {"review_attempt": 3}
REPLACE = {
    "        outcome = Outcome.PARTIAL\n": (
        '        outcome = Outcome.PARTIAL\n        memory["last_good_commit"] = head\n'
    )
}
