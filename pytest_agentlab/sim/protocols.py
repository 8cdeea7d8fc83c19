"""The Anthropic Messages and OpenAI Chat Completions protocols, as far as a model server needs."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Protocol

from pytest_agentlab.sim.replies import Reply
from pytest_agentlab.sim.vendors import Vendor

Json = dict[str, Any]


class Api(Protocol):
    vendor: Vendor

    def check(self, request: Json) -> str:
        """Why the vendor would refuse this request, or "" if it would not."""

    def message(self, reply: Reply, request: Json, number: int) -> Json: ...

    def stream(self, reply: Reply, request: Json, number: int) -> Iterator[str]:
        """Server-sent events. They break off after the content if there is no stop reason."""

    def error_event(self, body: Json) -> str: ...


def _check_basics(request: Json, roles: tuple[str, ...]) -> str:
    if not isinstance(request.get("model"), str):
        return "'model' is missing"
    messages = request.get("messages")
    if not isinstance(messages, list) or not messages:
        return "'messages' must be a list of at least one message"
    for index, message in enumerate(messages):
        if not isinstance(message, dict) or message.get("role") not in roles:
            return f"messages[{index}] needs a 'role' of {' or '.join(roles)}"
    return ""


def _check_pairs(index: int, calls: list[object], results: list[object]) -> str:
    for call in calls:
        if call not in results:
            return f"tool call {call!r} in messages[{index - 1}] has no result right after it"
    for result in results:
        if result not in calls:
            return f"the result for {result!r} in messages[{index}] follows no such tool call"
    return ""


def _objects(items: object) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _with_ids(reply: Reply, prefix: str) -> Reply:
    calls = [replace(c, id=c.id or f"{prefix}_{i}") for i, c in enumerate(reply.tool_calls)]
    return replace(reply, tool_calls=tuple(calls))


def _pieces(text: str) -> list[str]:
    return [text[start : start + 8] for start in range(0, len(text), 8)]


def _tokens(content: object) -> int:
    return len(str(content)) // 4 + 1


class Anthropic:
    vendor: Vendor = "anthropic"

    def check(self, request: Json) -> str:
        if problem := _check_basics(request, ("user", "assistant")):
            return problem
        if not isinstance(request.get("max_tokens"), int):
            return "'max_tokens' is missing"
        calls: list[object] = []
        messages: list[Json] = [*request["messages"], {}]
        for index, message in enumerate(messages):
            blocks = _objects(message.get("content"))
            results = [b.get("tool_use_id") for b in blocks if b.get("type") == "tool_result"]
            if problem := _check_pairs(index, calls, results):
                return problem
            calls = [block.get("id") for block in blocks if block.get("type") == "tool_use"]
        return ""

    def message(self, reply: Reply, request: Json, number: int) -> Json:
        content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
        content += [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
            for call in _with_ids(reply, f"toolu_{number}").tool_calls
        ]
        usage = {"input_tokens": _tokens(request["messages"]), "output_tokens": _tokens(reply.text)}
        return {
            "id": f"msg_{number}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": reply.stop_reason,
            "stop_sequence": None,
            "usage": usage,
        }

    def stream(self, reply: Reply, request: Json, number: int) -> Iterator[str]:
        message = self.message(reply, request, number)
        yield self._event("message_start", message={**message, "content": [], "stop_reason": None})
        for index, block in enumerate(message["content"]):
            if block["type"] == "text":
                empty: Json = {**block, "text": ""}
                deltas = [{"type": "text_delta", "text": text} for text in _pieces(block["text"])]
            else:
                empty = {**block, "input": {}}
                pieces = _pieces(json.dumps(block["input"]))
                deltas = [{"type": "input_json_delta", "partial_json": text} for text in pieces]
            yield self._event("content_block_start", index=index, content_block=empty)
            for delta in deltas:
                yield self._event("content_block_delta", index=index, delta=delta)
            if reply.stop_reason or block is not message["content"][-1]:
                yield self._event("content_block_stop", index=index)
        if reply.stop_reason:
            ending = {"stop_reason": reply.stop_reason, "stop_sequence": None}
            yield self._event("message_delta", delta=ending, usage=message["usage"])
            yield self._event("message_stop")

    def error_event(self, body: Json) -> str:
        return self._event("error", error=body["error"])

    def _event(self, kind: str, **fields: object) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class OpenAI:
    vendor: Vendor = "openai"
    _FINISH = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", None: None}

    def check(self, request: Json) -> str:
        if problem := _check_basics(request, ("system", "developer", "user", "assistant", "tool")):
            return problem
        calls: list[object] = []
        results: list[object] = []
        messages: list[Json] = [*request["messages"], {}]
        for index, message in enumerate(messages):
            if message.get("role") == "tool":
                results.append(message.get("tool_call_id"))
            elif problem := _check_pairs(index - len(results), calls, results):
                return problem
            else:
                calls, results = (
                    [call.get("id") for call in _objects(message.get("tool_calls"))],
                    [],
                )
        return ""

    def message(self, reply: Reply, request: Json, number: int) -> Json:
        message: Json = {"role": "assistant", "content": reply.text, "refusal": None}
        if reply.tool_calls:
            message["content"] = reply.text or None
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
                }
                for call in _with_ids(reply, f"call_{number}").tool_calls
            ]
        sent, written = _tokens(request["messages"]), _tokens(reply.text)
        finish = self._FINISH[reply.stop_reason]
        return {
            "id": f"chatcmpl-{number}",
            "object": "chat.completion",
            "created": 1_768_478_400,
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {
                "prompt_tokens": sent,
                "completion_tokens": written,
                "total_tokens": sent + written,
            },
        }

    def stream(self, reply: Reply, request: Json, number: int) -> Iterator[str]:
        whole = self.message(reply, request, number)
        choice = whole["choices"][0]
        chunk: Json = {**whole, "object": "chat.completion.chunk", "choices": [], "usage": None}

        def event(delta: Json, finish: str | None = None) -> str:
            choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
            return self._event({**chunk, "choices": choices})

        yield event({"role": "assistant", "content": ""})
        for text in _pieces(reply.text):
            yield event({"content": text})
        for index, call in enumerate(choice["message"].get("tool_calls", [])):
            opening = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
            yield event({"tool_calls": [opening]})
            for text in _pieces(call["function"]["arguments"]):
                yield event({"tool_calls": [{"index": index, "function": {"arguments": text}}]})
        if reply.stop_reason:
            yield event({}, choice["finish_reason"])
            if (request.get("stream_options") or {}).get("include_usage"):
                yield self._event({**chunk, "usage": whole["usage"]})
            yield "data: [DONE]\n\n"

    def error_event(self, body: Json) -> str:
        return self._event(body)

    def _event(self, data: Json) -> str:
        return f"data: {json.dumps(data)}\n\n"


APIS: dict[str, Api] = {
    "/v1/messages": Anthropic(),
    "/v1/chat/completions": OpenAI(),
    # openai's SDK adds no /v1 of its own, so this lets both take the same base_url.
    "/chat/completions": OpenAI(),
}
