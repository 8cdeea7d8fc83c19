"""Names the last reply in its reason, though max_turns may be 0."""

BREAKS = {"finishes": 5}
REPLACE = {
    "had not finished after {limits.max_turns} turns": "still asks for {reply.tool_calls[0].name}",
}
