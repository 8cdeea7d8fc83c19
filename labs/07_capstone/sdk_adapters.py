"""Each adapter turns a real async client into the `model` that `run_agent` takes.

They switch the SDK's own retries off, or every attempt of yours would be three.
"""

import json
from itertools import groupby
from types import SimpleNamespace


def anthropic_model(client, **request):
    """`request` is what to send besides the messages: model, max_tokens, tools and so on."""
    client = client.with_options(max_retries=0)

    def blocks(message):
        if message["role"] == "tool":
            yield {"type": "tool_result", "tool_use_id": message["id"], "content": message["text"]}
        elif message["text"]:
            yield {"type": "text", "text": message["text"]}
        for call in message.get("tool_calls", ()):
            yield {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}

    async def model(messages):
        turns = groupby(messages, lambda m: "assistant" if m["role"] == "assistant" else "user")
        sent = [
            {"role": role, "content": [block for message in turn for block in blocks(message)]}
            for role, turn in turns
        ]
        async with client.messages.stream(messages=sent, **request) as stream:
            reply = await stream.get_final_message()
        return SimpleNamespace(
            text="".join(block.text for block in reply.content if block.type == "text"),
            tool_calls=[
                SimpleNamespace(id=block.id, name=block.name, arguments=block.input)
                for block in reply.content
                if block.type == "tool_use"
            ],
            stop_reason=reply.stop_reason,
        )

    return model


def openai_model(client, **request):
    """`request` is what to send besides the messages: model, tools and so on."""
    client = client.with_options(max_retries=0)
    stop_reasons = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens"}

    def convert(message):
        sent = {"role": message["role"], "content": message["text"]}
        if message["role"] == "tool":
            sent["tool_call_id"] = message["id"]
        for call in message.get("tool_calls", ()):
            function = {"name": call.name, "arguments": json.dumps(call.arguments)}
            entry = {"id": call.id, "type": "function", "function": function}
            sent.setdefault("tool_calls", []).append(entry)
        return sent

    async def model(messages):
        sent = [convert(message) for message in messages]
        async with client.chat.completions.stream(messages=sent, **request) as stream:
            choice = (await stream.until_done()).current_completion_snapshot.choices[0]
        # The arguments of a call that was cut off may not be JSON yet.
        calls = choice.message.tool_calls if choice.finish_reason == "tool_calls" else []
        return SimpleNamespace(
            text=choice.message.content or "",
            tool_calls=[
                SimpleNamespace(
                    id=call.id,
                    name=call.function.name,
                    arguments=json.loads(call.function.arguments),
                )
                for call in calls
            ],
            stop_reason=stop_reasons.get(choice.finish_reason, choice.finish_reason),
        )

    return model
