"""A loopback server that plays a script to a real client of Anthropic, OpenAI or Gemini."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self
from urllib.parse import unquote

from pytest_agentlab.sim import environment
from pytest_agentlab.sim.attempts import Attempt
from pytest_agentlab.sim.connections import Listener, usual_port
from pytest_agentlab.sim.faults import Fault, NoAnswer
from pytest_agentlab.sim.handler import JSON, Handler
from pytest_agentlab.sim.lineage import Moment
from pytest_agentlab.sim.protocols import PROTOCOLS
from pytest_agentlab.sim.protocols.base import Exchange, Malformed, NotSpoken, require
from pytest_agentlab.sim.replies import Reply, ToolCall, has_failed
from pytest_agentlab.sim.requests import Request
from pytest_agentlab.sim.script import Script, is_function
from pytest_agentlab.sim.stop import ScriptExhausted
from pytest_agentlab.sim.timeline import Timeline
from pytest_agentlab.sim.timing import RateLimit, without_delay
from pytest_agentlab.sim.vendors import Headers, Response, Vendor, Wording, error_response

_SDK_RETRY = " The SDK retried by itself: give it max_retries=0, or give the server repeat=True."


class Unsupported(AssertionError):
    """The code used a part of a vendor's API that the model server lacks."""


class ModelServer:
    """Answers each request with the next step. While it is open, new clients find it by themselves.

    `repeat=True` plays the last step again and again. `allow_unused=True` lets faults go unfired,
    and `allow_unsupported=True` lets the code go on without a request that this server cannot
    answer. A `Script` as the only step is played as it is.
    """

    def __init__(
        self,
        *steps: Any,
        repeat: bool = False,
        allow_unused: bool = False,
        allow_unsupported: bool = False,
        name: str = "",
        limit: RateLimit | None = None,
    ) -> None:
        if len(steps) == 1 and isinstance(steps[0], Script):
            script = steps[0]
            script.limit = limit or script.limit
        else:
            script = Script(*steps, repeat=repeat, name=name, limit=limit)
        for step in script.steps:
            if not is_function(without_delay(step)):
                _require_sendable(step)
        self.allow_unused, self.allow_unsupported = allow_unused, allow_unsupported
        self._lock = threading.Lock()
        self.begin(script)
        self._listener = Listener(lambda client: Handler(client, self._listener, self._serve))
        self.url = "http://{}:{}".format(*self._listener.address)
        environment.add_server(self.url, self._report)
        self._is_open = True

    def begin(self, script: Script, models: Mapping[str, Script] = {}) -> None:
        """Forget all requests, and play this script. `models` has scripts for some model names."""
        self.script, self._models = script, models
        self.requests: list[Request] = []
        self.problems: list[str] = []
        """Why requests were refused: they were malformed, or came past the end of the script."""
        self.unsupported: list[str] = []
        """What was asked that this server cannot answer."""
        self._held: dict[str, Any] = {}

    @property
    def timeline(self) -> Timeline:
        return self.script.timeline

    def verify(self) -> None:
        """Fail if a request was refused, or if a scripted fault never fired."""
        __tracebackhide__ = True
        self.require_supported()
        problems = list(dict.fromkeys(self.problems))[:3]
        unused = [repr(step) for step in self.script.remaining if has_failed(without_delay(step))]
        if unused and not self.allow_unused:
            problems.append(
                f"Scripted but never fired: {', '.join(unused)}."
                " If that is expected, pass allow_unused=True."
            )
        if problems:
            raise AssertionError("\n".join([*problems, str(self.timeline)]).strip())

    def require_supported(self) -> None:
        __tracebackhide__ = True
        if self.unsupported and not self.allow_unsupported:
            advice = "Replace that call with a fake, or pass allow_unsupported=True."
            raise Unsupported(f"{self.unsupported[0]} {advice}")

    def hang_up(self) -> None:
        """End the requests that are still going on."""
        self._listener.hang_up()

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            environment.remove_server(self.url)
            self._listener.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        __tracebackhide__ = True
        self.close()
        if error_type is None:
            self.verify()

    def _report(self, problem: str) -> None:
        self.problems.append(problem)

    def _serve(self, handler: Handler) -> None:
        body, headers = handler.read_json(), Headers(dict(handler.headers))
        with self._lock:
            request = Request(self.timeline.now(), handler.path.partition("?")[0], headers, body)
            self.requests.append(request)
            outcome = self._decide(handler, request)
        if isinstance(outcome, Response):
            handler.send(outcome)
            return
        step, exchange = outcome
        handler.play(step, exchange)
        if isinstance(without_delay(step), NoAnswer):  # The client is still there.
            self._report(NoAnswer.NO_TIME_OUT)

    def _decide(self, handler: Handler, request: Request) -> Response | tuple[Any, Exchange]:
        """The step for a request, or a response that needs no step."""
        target = unquote(handler.path)
        found = [(kind, url) for kind in PROTOCOLS if (url := kind.PATH.fullmatch(target))]
        vendor: Vendor = found[0][0].vendor if found else "anthropic"
        try:
            require("/v1/v1/" not in request.path, f"{request.path} has /v1 twice; check base_url")
            if not found or handler.command != "POST":
                raise NotSpoken(f"{handler.command} {request.path}")
            exchange = self._read(*found[0], request.json)
        except NotSpoken as what:
            reason = f"{what} is unsupported: a limit of the model server, not a fault in the code."
            self.timeline.record("unsupported", str(what))
            self.unsupported.append(reason)
            return _refusal(vendor, reason)
        except Malformed as error:
            self.timeline.record("call", f"malformed: {error}", source=self.script.name)
            self._report(f"The model server got a malformed request: {error}.")
            return _refusal(vendor, self.problems[-1], error.status, error.code)
        request = self.requests[-1] = replace(
            request, model=exchange.model, messages=exchange.messages, stream=exchange.streamed
        )
        if exchange.only_counts:
            return Response(200, JSON, exchange.count())
        moment = Moment(self._listener.caller_of(handler.connection))
        script = self._models.get(request.model, self.script)
        try:
            step = script.answer(Attempt((request.json,), {}, request, moment))
            _require_sendable(step)
        except ScriptExhausted as stop:
            is_retry = request.headers.get("x-stainless-retry-count", "0") != "0"
            advice = _SDK_RETRY if is_retry else ""
            self._report(f"The model server ran out of steps. {stop}{advice}")
        except BaseException as error:  # pytest.fail() raises no Exception.
            self._report(f"A step's function failed with {type(error).__name__}: {error}")
        else:
            return step, exchange
        return _refusal(vendor, self.problems[-1])

    def _read(self, protocol: type[Exchange], url: Any, body: Any) -> Exchange:
        require(isinstance(body, dict), "its body is not a JSON object")
        try:
            return protocol(url, body, self._held, len(self.requests))
        except (AttributeError, TypeError) as error:
            raise Malformed(f"a field has the wrong type ({error})") from None


def _require_sendable(step: Any) -> None:
    kinds = str | Reply | ToolCall | Fault | ConnectionError | TimeoutError
    if not isinstance(without_delay(step), kinds):
        raise TypeError(
            f"A model server cannot send {step!r}. A step is a string, a Reply, a ToolCall"
            " or a fault; for a raw response, use HttpError(status, body, headers)."
        )


def _refusal(vendor: Vendor, reason: str, status: int = 400, code: str | None = None) -> Response:
    kind = "not_found_error" if status == 404 else "invalid_request_error"
    wording = Wording(status, "INVALID_ARGUMENT" if vendor == "gemini" else kind, reason, code)
    return error_response(vendor, wording, {"x-should-retry": "false"})


def redirect_clients() -> None:
    """From now on, new clients get dummy keys and the address that model servers will have.

    Call it at the top of conftest.py if the application makes its client as it is imported.
    """
    environment.apply(environment.variables(f"http://127.0.0.1:{usual_port.number()}"))


class ModelServers:
    """What the `model_server` fixture gives: call it with steps to start a server."""

    def __init__(self) -> None:
        self._servers: list[ModelServer] = []
        self._judged = False

    def __call__(self, *steps: Any, **options: Any) -> ModelServer:
        """Takes the arguments of `ModelServer`."""
        __tracebackhide__ = True
        server = ModelServer(*steps, **options)
        self._servers.append(server)
        return server

    def verify(self) -> None:
        __tracebackhide__ = True
        self._judged = True
        for server in self._servers:
            server.verify()

    def explain(self, error: BaseException) -> None:
        """The test has failed. Add what the servers know, and verify nothing on the way out."""
        self._judged = True
        for server in self._servers:
            for problem in dict.fromkeys([*server.unsupported, *server.problems]):
                if problem not in str(error):
                    error.add_note(problem)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        __tracebackhide__ = True
        for server in self._servers:
            server.close()
        if error_type is None and not self._judged:
            self.verify()
