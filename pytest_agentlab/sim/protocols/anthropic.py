"""Anthropic's Messages API, with threads and `count_tokens`."""

import re
from collections.abc import Iterator

from pytest_agentlab.sim.protocols import base
from pytest_agentlab.sim.protocols.base import Content, Exchange, Json, Malformed, require
from pytest_agentlab.sim.replies import Reply, pieces
from pytest_agentlab.sim.requests import Message

_SIGNATURE = "c2lnbmVk"


def _event(kind: str, **fields: object) -> str:
    return base.event({"type": kind, **fields}, kind)


class AnthropicMessages(Exchange):
    vendor = "anthropic"
    PATH = re.compile(r".*/v1/messages(?P<count>/count_tokens)?(\?.*)?")
    PING = _event("ping")

    def read(self) -> list[Message]:
        self.require_model()
        has_limit = isinstance(self.body.get("max_tokens"), int)
        require(has_limit or self.only_counts, "'max_tokens' is missing")
        messages, sent = self._earlier(), self.body.get("messages")
        continues_as_is = self._thread().get("type") == "continue" and sent == []
        sent = [] if continues_as_is else base.objects(sent, "'messages'")
        for index, message in enumerate(sent):
            where = f"messages[{index}]"
            messages += base.located(_read_message(message, where, index == len(sent) - 1), where)
        messages = base.joined(messages)
        ids = [call.id for message in messages for call in message.tool_calls]
        require(len(ids) == len(set(ids)), "tool_use ids must be unique")
        base.require_results_after_calls([each for each in messages if each.role != "system"])
        return messages

    def _thread(self) -> Json:
        return self.body.get("thread") or {}

    def _earlier(self) -> list[Message]:
        """The turns of the thread that this request continues, or else the system prompt."""
        if self._thread().get("type") != "continue":
            system = base.text_of(self.body.get("system"))
            return [Message("system", system)] if system else []
        previous = self._thread().get("previous_message_id")
        if previous not in self.held:
            raise Malformed(f"no thread ends with message {previous!r}", 404, "thread_not_found")
        return list(self.held[previous])

    def whole(self, reply: Reply) -> Json:
        id, calls = f"msg_{self.number}", self.calls_of(reply, "toolu")
        if self._thread():
            self.held[id] = (*self.messages, Message("assistant", reply.text, tuple(calls)))
        content: list[Json] = []
        if reply.thinking:
            thinking = {"type": "thinking", "thinking": reply.thinking, "signature": _SIGNATURE}
            content.append(thinking)
        if reply.text:
            content.append({"type": "text", "text": reply.text})
        for call in calls:
            # Only a stream can carry broken JSON. Here the arguments are lost instead.
            arguments = {} if call.is_broken else call.arguments
            content.append(
                {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}
            )
        return {
            "id": id,
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": content,
            "stop_reason": reply.stop_reason,
            "stop_sequence": None,
            "stop_details": {"type": "refusal"} if reply.stop_reason == "refusal" else None,
            "usage": {"input_tokens": self.tokens_sent, "output_tokens": self.tokens_in(reply)},
        }

    def stream(self, reply: Reply) -> Iterator[str]:
        message = self.whole(reply)
        ending = {name: message[name] for name in ("stop_reason", "stop_sequence", "stop_details")}
        yield _event("message_start", message={**message, "content": [], **dict.fromkeys(ending)})
        arguments = (call.arguments_text for call in reply.tool_calls)
        for index, block in enumerate(message["content"]):
            kind = block["type"]
            empty: Json
            if kind == "tool_use":
                empty, text = {**block, "input": {}}, next(arguments)
                delta, name = "input_json_delta", "partial_json"
            else:
                empty, text = {**dict.fromkeys(block, ""), "type": kind}, block[kind]
                delta, name = f"{kind}_delta", kind
            yield _event("content_block_start", index=index, content_block=empty)
            for piece in pieces(text):
                change = {"type": delta, name: piece}
                yield Content(_event("content_block_delta", index=index, delta=change))
            if kind == "thinking":
                change = {"type": "signature_delta", "signature": _SIGNATURE}
                yield _event("content_block_delta", index=index, delta=change)
            if reply.stop_reason or block is not message["content"][-1]:
                yield _event("content_block_stop", index=index)
        if reply.stop_reason:
            yield _event("message_delta", delta=ending, usage=message["usage"])
            yield _event("message_stop")

    def error_event(self, body: Json) -> str:
        return base.event(body, "error")


def _read_message(message: Json, where: str, is_last: bool) -> Iterator[Message]:
    base.require_role(message, where, ("user", "assistant", "system"))
    role, content = message["role"], message.get("content")
    if content in ("", []) and is_last and role == "assistant":
        return
    require(content, f"{where} has no content, which only a last assistant message may lack")
    if isinstance(content, str):
        content = [{"type": "text", "text": content}]
    for block in base.objects(content, f"{where}.content"):
        kind = block.get("type")
        if kind == "tool_use":
            require(role == "assistant", f"{where} has a tool_use, but is not the assistant's")
            require(isinstance(block.get("input"), dict), f"a tool_use in {where} has no 'input'")
            call = base.tool_call(block.get("name"), block["input"], block.get("id"))
            yield Message(role, tool_calls=(call,))
        elif kind == "tool_result":
            require(role == "user", f"{where} has a tool_result, but is not the user's")
            id = str(block.get("tool_use_id"))
            yield Message("tool", base.text_of(block.get("content")), tool_call_id=id)
        elif kind == "thinking":
            require(block.get("signature"), f"a thinking block in {where} has lost its signature")
        else:
            text = base.text_of(block)
            require(text.strip(), f"{where} has a text block that is empty or only white space")
            yield Message(role, text)
