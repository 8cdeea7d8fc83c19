"""OpenAI's Chat Completions API, also under the paths of Azure and of compatible vendors."""

import re
from collections.abc import Iterator

from pytest_agentlab.sim.protocols import base
from pytest_agentlab.sim.protocols.base import Content, Exchange, Json, require
from pytest_agentlab.sim.replies import Reply, pieces
from pytest_agentlab.sim.requests import Message

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_FINISH_REASONS = {
    "end_turn": "stop",
    "refusal": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    None: None,
}


class OpenAIChat(Exchange):
    vendor = "openai"
    PATH = re.compile(r"(.*/deployments/(?P<deployment>[^/]+)|.*)/chat/completions(\?.*)?")

    def read(self) -> list[Message]:
        # Azure takes the model from the path, whatever the body says.
        self.model = self.url["deployment"] or self.model
        self.require_model()
        sent = base.objects(self.body.get("messages"), "'messages'")
        messages = []
        for index, message in enumerate(sent):
            where = f"messages[{index}]"
            messages += base.located([_read_message(message, where)], where)
        # The older `function` role has no ids, and so no rule about pairs.
        paired = zip(messages, sent, strict=True)
        base.require_results_after_calls([m for m, raw in paired if raw["role"] != "function"])
        return messages

    def whole(self, reply: Reply) -> Json:
        message: Json = {"role": "assistant", "content": reply.text, "refusal": None}
        finish = _FINISH_REASONS[reply.stop_reason]
        if reply.stop_reason == "refusal":
            message |= {"content": None, "refusal": reply.text}
        if reply.thinking:
            # OpenAI shows no reasoning here. DeepSeek, Qwen and others send it under this name.
            message["reasoning_content"] = reply.thinking
        if reply.tool_calls:
            calls: list[Json] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments_text},
                }
                for call in self.calls_of(reply, "call")
            ]
            message["content"] = reply.text or None
            if self.body.get("functions") and not self.body.get("tools"):
                message["function_call"] = calls[0]["function"]
                finish = "function_call" if finish == "tool_calls" else finish
            else:
                message["tool_calls"] = calls
        sent, written = self.tokens_sent, self.tokens_in(reply)
        return {
            "id": f"chatcmpl-{self.number}",
            "object": "chat.completion",
            "created": base.CREATED,
            "model": self.model,
            "choices": [
                {"index": index, "message": message, "finish_reason": finish}
                for index in range(self.body.get("n") or 1)
            ],
            "usage": {
                "prompt_tokens": sent,
                "completion_tokens": written,
                "total_tokens": sent + written,
            },
        }

    def stream(self, reply: Reply) -> Iterator[str]:
        whole = self.whole(reply)
        message = whole["choices"][0]["message"]
        chunk: Json = {**whole, "object": "chat.completion.chunk", "choices": [], "usage": None}

        def event(delta: Json, finish: str | None = None) -> str:
            indexes = range(len(whole["choices"]))
            choices = [{"index": i, "delta": delta, "finish_reason": finish} for i in indexes]
            return base.event({**chunk, "choices": choices})

        yield event({"role": "assistant", "content": None if message["refusal"] else ""})
        for name in ("reasoning_content", "content", "refusal"):
            for piece in pieces(message.get(name) or ""):
                yield Content(event({name: piece}))
        if function := message.get("function_call"):
            yield Content(event({"function_call": function}))
        for index, call in enumerate(message.get("tool_calls", [])):
            opening = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
            yield event({"tool_calls": [opening]})
            for piece in pieces(call["function"]["arguments"]):
                more = {"index": index, "function": {"arguments": piece}}
                yield Content(event({"tool_calls": [more]}))
        if reply.stop_reason:
            yield event({}, whole["choices"][0]["finish_reason"])
            if (self.body.get("stream_options") or {}).get("include_usage"):
                yield base.event({**chunk, "usage": whole["usage"]})
            yield "data: [DONE]\n\n"


def _read_message(message: Json, where: str) -> Message:
    base.require_role(message, where, _ROLES)
    role, content = message["role"], message.get("content")
    text = base.text_of(content)
    if role == "assistant":
        parts = ("content", "tool_calls", "function_call", "refusal", "audio")
        has_a_part = any(message.get(part) is not None for part in parts)
        require(has_a_part, f"{where} needs 'content' or 'tool_calls'")
        if message.get("tool_calls") is None:
            return Message(role, text)
        calls = []
        for call in base.objects(message["tool_calls"], f"{where}.tool_calls"):
            function = call.get("function") or call.get("custom") or {}
            arguments = function.get("arguments", function.get("input"))
            require(isinstance(arguments, str), f"tool arguments in {where} must be a string")
            calls.append(base.tool_call(function.get("name"), arguments, call.get("id")))
        return Message(role, text, tuple(calls))
    if role == "function":
        return Message("tool", text)
    if not isinstance(content, str):
        require(content, f"{where} has no 'content'")
        base.objects(content, f"{where}.content")
    if role == "tool":
        return Message(role, text, tool_call_id=str(message.get("tool_call_id")))
    return Message("user" if role == "user" else "system", text)
