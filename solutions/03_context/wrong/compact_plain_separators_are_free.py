"""Sends plain lines, and trusts the whole margin to cover the breaks between them."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "len(_render([message]))": "len(_render([message])) - 2",
    "MAX_PROMPT_CHARS - len(opening)": "MAX_PROMPT_CHARS - 7500 - len(opening)",
}


def _render(messages):
    return "".join(
        " ".join(str(b.get("text", b.get("content", b.get("input")))) for b in message["content"])
        + "\n\n"
        for message in messages
    )
