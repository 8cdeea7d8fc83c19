"""Compacts a long context, though `choose` did not say so."""

BREAKS = "agent_loop"
REPLACE = {
    ('                counters, answer = Counters(), ""\n        elif'): (
        '                counters, answer = Counters(), ""\n'
        "                if len(str(results)) > MAX_PROMPT_CHARS:\n"
        "                    context = await compact(context, summarize)\n"
        "        elif"
    ),
}
