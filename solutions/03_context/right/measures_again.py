"""Adds a turn at a time, and renders them all again each time, which is slow for thousands."""


def _newest_turns(messages, room):
    kept = []
    for index in reversed(range(len(messages))):
        if len(_render(messages[index:])) > room:
            break
        if messages[index]["content"][0]["type"] != "tool_result":
            kept = messages[index:]
    return kept
