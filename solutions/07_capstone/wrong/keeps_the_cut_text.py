"""Adds a cut reply to the conversation before it asks again."""

BREAKS = {"whole_replies_only": 1}


async def _whole_reply(model, messages):
    reply = await model(messages)
    if reply.stop_reason is None:
        messages.append(assistant_message(reply))
        raise ConnectionError("cut short")
    return reply
