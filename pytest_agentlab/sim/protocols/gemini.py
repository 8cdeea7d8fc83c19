"""Google's Gemini API: `generateContent`, `streamGenerateContent` and `countTokens`."""

import re
from collections.abc import Iterator
from typing import Any

from pytest_agentlab.sim.protocols import base
from pytest_agentlab.sim.protocols.base import Content, Exchange, Json, NotSpoken
from pytest_agentlab.sim.replies import Reply, pieces
from pytest_agentlab.sim.requests import Message

_FINISH_REASONS = {"max_tokens": "MAX_TOKENS", "refusal": "SAFETY", None: None}


def _field(data: Json, first: str, second: str) -> Any:
    """Google's APIs take a name in either spelling: functionCall or function_call."""
    return data.get(first + second.title()) or data.get(f"{first}_{second}")


def _listed(value: object) -> object:
    """Google's APIs take one object in place of a list of one."""
    return [value] if isinstance(value, dict) else value


class Gemini(Exchange):
    vendor = "gemini"
    PATH = re.compile(
        r".*/(?:models|tunedModels)/(?P<model>[^:?]+):"
        r"(?:generateContent|(?P<stream>streamGenerateContent)|(?P<count>countTokens))"
        r"(?P<query>\?.*)?"
    )
    # google-genai takes a comment line for the start of an error.
    PING = "\n"

    def read(self) -> list[Message]:
        self.model, self.streamed = self.url["model"], bool(self.url["stream"])
        if self.streamed and "alt=sse" not in (self.url["query"] or ""):
            raise NotSpoken("streamGenerateContent without alt=sse")
        body = self.body.get("generateContentRequest", self.body)
        system = _field(body, "system", "instruction")
        messages = [Message("system", base.text_of(system.get("parts")))] if system else []
        for index, content in enumerate(base.objects(_listed(body.get("contents")), "'contents'")):
            where = f"contents[{index}]"
            messages += base.located(_read_content(content, where), where)
        messages = base.joined(messages)
        base.require_results_after_calls(messages)
        return messages

    def count(self) -> Json:
        return {"totalTokens": self.tokens_sent}

    def whole(self, reply: Reply) -> Json:
        return self._response(reply, _parts(reply), is_last=True)

    def stream(self, reply: Reply) -> Iterator[str]:
        parts: list[Json] = []
        for part in _parts(reply):
            texts = pieces(part.get("text", ""))
            parts += [{**part, "text": text} for text in texts] or [part]
        for part in parts[:-1]:
            yield Content(base.event(self._response(reply, [part], is_last=False)))
        yield Content(base.event(self._response(reply, parts[-1:], is_last=True)))

    def _response(self, reply: Reply, parts: list[Json], is_last: bool) -> Json:
        candidate: Json = {"index": 0}
        if parts:
            candidate["content"] = {"role": "model", "parts": parts}
        finish = _FINISH_REASONS.get(reply.stop_reason, "STOP")
        if finish == "STOP" and any(call.is_broken for call in reply.tool_calls):
            finish = "MALFORMED_FUNCTION_CALL"
        if finish and is_last:
            candidate["finishReason"] = finish
        sent, written = self.tokens_sent, self.tokens_in(reply)
        return {
            "candidates": [candidate],
            "modelVersion": self.model,
            "responseId": f"response-{self.number}",
            "usageMetadata": {
                "promptTokenCount": sent,
                "candidatesTokenCount": written,
                "totalTokenCount": sent + written,
            },
        }


def _parts(reply: Reply) -> list[Json]:
    """Gemini sends no content with a refusal, and leaves out a call that it cannot parse."""
    if reply.stop_reason == "refusal":
        return []
    parts: list[Json] = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
    if reply.text or not reply.tool_calls:
        parts.append({"text": reply.text})
    for call in reply.tool_calls:
        if not call.is_broken:
            id = {"id": call.id} if call.id else {}
            parts.append({"functionCall": {"name": call.name, "args": call.arguments, **id}})
    return parts


def _read_content(content: Json, where: str) -> list[Message]:
    """A call need not have an id, so the tool's name stands for it."""
    if content.get("role"):
        base.require_role(content, where, ("user", "model", "function", "tool"))
    is_models = content.get("role") == "model"
    results, others = [], []
    for part in base.objects(_listed(content.get("parts")), f"{where}.parts"):
        if asked := _field(part, "function", "call"):
            call = base.tool_call(asked.get("name"), asked.get("args"), asked.get("name"))
            others.append(Message("assistant", tool_calls=(call,)))
        elif result := _field(part, "function", "response"):
            text = base.text_of(result.get("response"))
            results.append(Message("tool", text, tool_call_id=str(result.get("name"))))
        elif not part.get("thought"):
            others.append(Message("assistant" if is_models else "user", base.text_of(part)))
    # Gemini does not mind text before the results in a turn.
    return results + others
