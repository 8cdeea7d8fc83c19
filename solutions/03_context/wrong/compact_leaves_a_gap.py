"""Skips a long turn, and goes on to older ones."""

BREAKS = {"auto_compact": 1}


def _newest_turns(messages, room):
    kept, turn = [], []
    for message in reversed(messages):
        turn.insert(0, message)
        if message["content"][0]["type"] != "tool_result":
            if len(_render(turn)) <= room:
                room -= len(_render(turn))
                kept = turn + kept
            turn = []
    return kept
