"""OpenAI's Responses API, with `previous_response_id` and the count of input tokens."""

import re
from collections.abc import Iterator

from pytest_agentlab.sim.protocols import base
from pytest_agentlab.sim.protocols.base import (
    Content,
    Exchange,
    Json,
    Malformed,
    NotSpoken,
    require,
)
from pytest_agentlab.sim.replies import Reply, pieces
from pytest_agentlab.sim.requests import Message, Role

_STATUSES = {"max_tokens": "incomplete", None: "in_progress"}


class OpenAIResponses(Exchange):
    vendor = "openai"
    PATH = re.compile(r".*/responses(?P<count>/input_tokens)?(\?.*)?")
    _events_sent = 0

    def read(self) -> list[Message]:
        for option in ("conversation", "background"):
            if self.body.get(option):
                raise NotSpoken(f"the Responses API with '{option}'")
        if not self.body.get("prompt") and not self.only_counts:
            self.require_model()
        messages = self._earlier()
        sent = self.body.get("input")
        if isinstance(sent, str):
            messages.append(Message("user", sent))
        elif sent or not (messages or self.body.get("prompt")):
            require(sent is not None, "'input' is missing")
            for index, item in enumerate(base.objects(sent, "'input'")):
                messages += self._read_item(item, f"input[{index}]")
        _require_pairs(messages)
        self._conversation = base.joined(messages)
        instructions = base.text_of(self.body.get("instructions"))
        return [*([Message("system", instructions)] if instructions else []), *self._conversation]

    def _earlier(self) -> list[Message]:
        previous = self.body.get("previous_response_id")
        if previous and previous not in self.held:
            code = "previous_response_not_found"
            raise Malformed(f"no response with the id {previous!r} is stored", 400, code)
        return list(self.held.get(previous or "", ()))

    def _read_item(self, item: Json, where: str) -> list[Message]:
        kind = item.get("type") or ("item_reference" if set(item) == {"id"} else "message")
        if kind == "item_reference":
            if item.get("id") not in self.held:
                raise Malformed(f"{where} refers to an item that is not stored", 404)
            return self._read_item(self.held[item["id"]], where)
        if kind == "function_call":
            arguments = item.get("arguments")
            require(isinstance(arguments, str), f"'arguments' in {where} must be a string")
            call = base.tool_call(item.get("name"), arguments, item.get("call_id"))
            return [Message("assistant", tool_calls=(call,))]
        if kind == "function_call_output":
            output = item.get("output")
            require(isinstance(output, str | list), f"{where} needs text as its 'output'")
            return [Message("tool", base.text_of(output), tool_call_id=str(item.get("call_id")))]
        if kind != "message":  # Reasoning, and the work of the vendor's own tools.
            return []
        base.require_role(item, where, ("system", "developer", "user", "assistant"))
        require(isinstance(item.get("content"), str | list), f"{where} has no 'content'")
        role: Role = "system" if item["role"] == "developer" else item["role"]
        return [Message(role, base.text_of(item["content"]))]

    def count(self) -> Json:
        return {"object": "response.input_tokens", **super().count()}

    def whole(self, reply: Reply) -> Json:
        id, status = f"resp_{self.number}", _STATUSES.get(reply.stop_reason, "completed")
        output = self._output(reply, status)
        if self.body.get("store") is not False:
            said = Message("assistant", reply.text, tuple(self.calls_of(reply, "call")))
            self.held[id] = (*self._conversation, said)
            self.held.update({item["id"]: item for item in output})
        sent, written = self.tokens_sent, self.tokens_in(reply)
        was_cut = status == "incomplete"
        return {
            "id": id,
            "object": "response",
            "created_at": base.CREATED,
            "model": self.model,
            "status": status,
            "error": None,
            "incomplete_details": {"reason": "max_output_tokens"} if was_cut else None,
            "output": output,
            "previous_response_id": self.body.get("previous_response_id"),
            "parallel_tool_calls": self.body.get("parallel_tool_calls") is not False,
            "tool_choice": self.body.get("tool_choice") or "auto",
            "tools": self.body.get("tools") or [],
            "text": self.body.get("text") or {"format": {"type": "text"}},
            "usage": {
                "input_tokens": sent,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": len(reply.thinking) // 4},
                "total_tokens": sent + written,
            },
        }

    def _output(self, reply: Reply, status: str) -> list[Json]:
        output: list[Json] = []
        if reply.thinking:
            summary = [{"type": "summary_text", "text": reply.thinking}]
            output.append({"type": "reasoning", "id": f"rs_{self.number}", "summary": summary})
        if reply.text or not reply.tool_calls:
            part: Json = {"type": "output_text", "text": reply.text, "annotations": []}
            if reply.stop_reason == "refusal":
                part = {"type": "refusal", "refusal": reply.text}
            message = {"type": "message", "id": f"msg_{self.number}", "role": "assistant"}
            output.append({**message, "status": status, "content": [part]})
        for index, call in enumerate(self.calls_of(reply, "call")):
            ids = {"type": "function_call", "id": f"fc_{self.number}_{index}", "call_id": call.id}
            output.append(
                {**ids, "status": status, "name": call.name, "arguments": call.arguments_text}
            )
        return output

    def stream(self, reply: Reply) -> Iterator[str]:
        response = self.whole(reply)
        begun: Json = {"status": "in_progress", "output": []}
        begun |= {"usage": None, "incomplete_details": None}
        yield self._event("response.created", response=response | begun)
        yield self._event("response.in_progress", response=response | begun)
        for index, item in enumerate(response["output"]):
            is_finished = bool(reply.stop_reason) or item is not response["output"][-1]
            yield from self._stream_item(item, index, is_finished)
        if reply.stop_reason:
            yield self._event(f"response.{response['status']}", response=response)

    def _stream_item(self, item: Json, index: int, is_finished: bool) -> Iterator[str]:
        place: Json = {"item_id": item["id"], "output_index": index}
        # The names of the events for the part and for its text, and the field that has the text.
        if item["type"] == "function_call":
            empty: Json = {"arguments": "", "status": "in_progress"}
            part, part_event, text_event, name = item, "", "function_call_arguments", "arguments"
        elif item["type"] == "reasoning":
            empty, part, name = {"summary": []}, item["summary"][0], "text"
            part_event, text_event = "reasoning_summary_part", "reasoning_summary_text"
            place["summary_index"] = 0
        else:
            empty, part = {"content": [], "status": "in_progress"}, item["content"][0]
            part_event, text_event = "content_part", part["type"]
            name = "refusal" if text_event == "refusal" else "text"
            place["content_index"] = 0
        of_text = {**place, "logprobs": []} if text_event == "output_text" else place
        yield self._event("response.output_item.added", output_index=index, item=item | empty)
        if part_event:
            yield self._event(f"response.{part_event}.added", **place, part=part | {name: ""})
        for piece in pieces(part[name]):
            yield Content(self._event(f"response.{text_event}.delta", **of_text, delta=piece))
        if is_finished:
            yield self._event(f"response.{text_event}.done", **of_text, **{name: part[name]})
            if part_event:
                yield self._event(f"response.{part_event}.done", **place, part=part)
            yield self._event("response.output_item.done", output_index=index, item=item)

    def error_event(self, body: Json) -> str:
        """The SDK's types have the cause at the top level. The API sends it under "error"."""
        error = body["error"]
        cause = {name: error[name] for name in ("code", "message", "param")}
        return self._event("error", **cause, error=error)

    def _event(self, kind: str, **fields: object) -> str:
        self._events_sent += 1
        return base.event({"type": kind, "sequence_number": self._events_sent - 1, **fields}, kind)


def _require_pairs(messages: list[Message]) -> None:
    """Unlike the other protocols, this one allows messages between a call and its result."""
    calls = [call.id for message in messages for call in message.tool_calls]
    results = [message.tool_call_id for message in messages if message.role == "tool"]
    for id in calls:
        require(id in results, f"tool call {id!r} has no result")
    for id in results:
        require(id in calls, f"the result for {id!r} follows no such tool call")
