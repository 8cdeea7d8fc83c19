"""Making messages, and reading those that an answer made."""

from pytest_agentlab import Plain, fail, require

_FIELDS = {
    "text": {"text": str},
    "tool_use": {"id": str, "name": str, "input": dict},
    "tool_result": {"tool_use_id": str},
}


def text(words):
    return {"type": "text", "text": words}


def call(number, name="read_file", **arguments):
    return {"type": "tool_use", "id": f"call_{number}", "name": name, "input": arguments}


def result(to, content):
    return {"type": "tool_result", "tool_use_id": to["id"], "content": content, "is_error": False}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def of_type(kind, *messages):
    return [block for message in messages for block in message["content"] if block["type"] == kind]


def words(*messages):
    return "".join(block["text"] for block in of_type("text", *messages))


def read(messages, given, what="The result"):
    """The messages in their usual form. As in the real API, plain text may stand for its block."""
    shape = 'a list of {"role": "user" or "assistant", "content": [blocks]}'
    reason = f"{what} is not a list of messages."
    require(isinstance(messages, list), reason, input=given, expected=shape, got=messages)
    found = []
    for message in messages:
        content = message.get("content") if isinstance(message, dict) else None
        content = [text(content)] if isinstance(content, str) else content
        require(
            isinstance(content, list)
            and message.get("role") in ("user", "assistant")
            and all(map(_is_block, content)),
            f"{what} holds something that is not a message.",
            input=given,
            expected=shape,
            got=message,
            hint="The top of context.py shows a message and the three kinds of block.",
        )
        found.append({"role": message["role"], "content": content})
    return found


def _is_block(block):
    fields = _FIELDS.get(block.get("type")) if isinstance(block, dict) else None
    return fields and all(isinstance(block.get(name), kind) for name, kind in fields.items())


def outline(messages):
    """Such as `assistant: 'Let me look' + call_1 | user: result of call_1`."""

    def brief(block):
        if block["type"] == "text":
            return repr(block["text"][:24] + "..." * (len(block["text"]) > 24))
        return block["id"] if block["type"] == "tool_use" else f"result of {block['tool_use_id']}"

    lines = [f"{m['role']}: {' + '.join(map(brief, m['content'])) or '[]'}" for m in messages]
    return Plain(" | ".join(lines) or "no messages")


def require_well_formed(messages, given):
    def reject(reason, hint):
        got = outline(messages)
        fail(reason, input=given, expected="well-formed messages", got=got, hint=hint)

    waiting = []
    for message in [*messages, user(text("the end"))]:
        if not message["content"] or text("") in message["content"]:
            hint = "When there is nothing to keep, leave the message or the block out."
            reject("A message or a text block is empty, which the API refuses with a 400.", hint)
        answered = [block["tool_use_id"] for block in of_type("tool_result", message)]
        for name in waiting:
            if name not in answered or message["role"] != "user":
                hint = "A call and its result stay or go together, with nothing between them."
                reject(f"{name} has no result in a user message right after it.", hint)
            answered.remove(name)
        for name in answered:
            hint = "A call and its result stay or go together."
            reject(f"A result for {name} answers no call in the message before it.", hint)
        waiting = [block["id"] for block in of_type("tool_use", message)]
