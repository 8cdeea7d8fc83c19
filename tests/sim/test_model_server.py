"""Every step, through the real anthropic and openai packages."""

import asyncio
import copy
import json
import socket
import subprocess
import sys
import time

import anthropic
import httpx2
import openai
import pytest

from pytest_agentlab import (
    BadGateway,
    ConnectionReset,
    HttpError,
    MaxTokens,
    ModelServer,
    NoAnswer,
    OnlyPings,
    Overloaded,
    PromptTooLong,
    QuotaExhausted,
    RateLimit,
    RateLimited,
    Reply,
    ServerError,
    Slow,
    Stall,
    StreamCut,
    StreamEndsEarly,
    StreamError,
    StreamStall,
    ToolCall,
    ToolConcurrency,
    Unauthorized,
    Unavailable,
)

HELLO = [{"role": "user", "content": "Hello"}]
TEXT = "A reply of several chunks, 也有中文."


class Anthropic:
    sdk, client, async_client = anthropic, anthropic.Anthropic, anthropic.AsyncAnthropic
    endings = ("end_turn", "tool_use", "max_tokens")

    def __init__(self, server, is_async=False, max_retries=0, **options):
        make = self.async_client if is_async else self.client
        # Loading certificates is most of a client's cost, and plain HTTP needs none.
        http = (httpx2.AsyncClient if is_async else httpx2.Client)(verify=False)
        self.api = make(
            base_url=server.url,
            api_key="dummy",
            max_retries=max_retries,
            http_client=http,
            **options,
        )

    def create(self, messages=HELLO, **options):
        return self.api.messages.create(model="m", max_tokens=9, messages=messages, **options)

    def streamed(self):
        with self.api.messages.stream(model="m", max_tokens=9, messages=HELLO) as stream:
            return stream.get_final_message()

    def read(self, message):
        text = "".join(block.text for block in message.content if block.type == "text")
        calls = [(block.name, block.input) for block in message.content if block.type == "tool_use"]
        return text, calls, message.stop_reason

    def text_of(self, event):
        return event.delta.text if event.type == "content_block_delta" else ""


class OpenAI(Anthropic):
    sdk, client, async_client = openai, openai.OpenAI, openai.AsyncOpenAI
    endings = ("stop", "tool_calls", "length")

    def create(self, messages=HELLO, **options):
        return self.api.chat.completions.create(model="m", messages=messages, **options)

    def streamed(self):
        with self.api.chat.completions.stream(model="m", messages=HELLO) as stream:
            return stream.until_done().current_completion_snapshot

    def read(self, completion):
        choice = completion.choices[0]
        functions = [call.function for call in choice.message.tool_calls or []]
        calls = [(function.name, json.loads(function.arguments)) for function in functions]
        return choice.message.content or "", calls, choice.finish_reason

    def text_of(self, chunk):
        return chunk.choices[0].delta.content


@pytest.fixture(params=[Anthropic, OpenAI])
def vendor(request):
    return request.param


@pytest.mark.parametrize("how", ["create", "streamed"])
def test_replies(model_server, vendor, how):
    search, read = ToolCall("search", {"query": "a long enough query"}), ToolCall("read")
    steps = [TEXT, search, Reply("Both.", (search, read)), MaxTokens("Cu"), StreamEndsEarly("Ha")]
    client = vendor(model_server(*steps))
    done, tools, cut = vendor.endings
    assert [client.read(getattr(client, how)()) for _ in steps] == [
        (TEXT, [], done),
        ("", [("search", search.arguments)], tools),
        ("Both.", [("search", search.arguments), ("read", {})], tools),
        ("Cu", [], cut),
        ("Ha", [], None),
    ]


ERRORS = [
    (Anthropic, RateLimited(7), "RateLimitError", 429, "rate_limit_error"),
    (Anthropic, Overloaded(), "OverloadedError", 529, "overloaded_error"),
    (Anthropic, ServerError(), "InternalServerError", 500, "api_error"),
    (Anthropic, QuotaExhausted(), "BadRequestError", 400, "credit balance is too low"),
    (Anthropic, Unauthorized(), "AuthenticationError", 401, "invalid x-api-key"),
    (Anthropic, PromptTooLong(), "BadRequestError", 400, "prompt is too long"),
    (Anthropic, ToolConcurrency(), "BadRequestError", 400, "tool use concurrency"),
    (Anthropic, QuotaExhausted(form="credit"), "PaymentRequiredError", 402, "billing_error"),
    (Anthropic, QuotaExhausted(form="spend_limit"), "EnforcedSpendLimitReachedError", 429, "usage"),
    (OpenAI, QuotaExhausted(form="credit"), "RateLimitError", 429, "no credits"),
    (OpenAI, QuotaExhausted(form="spend_limit"), "RateLimitError", 429, "spend limit"),
    (OpenAI, PromptTooLong(form="limit"), "BadRequestError", 400, "configured limit"),
    (OpenAI, RateLimited(7), "RateLimitError", 429, "Rate limit reached"),
    (OpenAI, Overloaded(), "InternalServerError", 503, "currently overloaded"),
    (OpenAI, ServerError(), "InternalServerError", 500, "The server had an error"),
    (OpenAI, QuotaExhausted(), "RateLimitError", 429, "exceeded your current quota"),
    (OpenAI, Unauthorized(), "AuthenticationError", 401, "Incorrect API key"),
    (OpenAI, PromptTooLong(), "BadRequestError", 400, "maximum context length"),
    (OpenAI, ToolConcurrency(), "BadRequestError", 400, "must be followed by tool messages"),
    (Anthropic, Unavailable(), "ServiceUnavailableError", 503, "upstream connect error"),
    (OpenAI, Unavailable(), "InternalServerError", 503, "upstream connect error"),
    *(
        row
        for vendor in (Anthropic, OpenAI)
        for row in [
            (vendor, BadGateway(), "InternalServerError", 502, "<title>502 Bad Gateway"),
            (
                vendor,
                HttpError(403, "余额不足", {"X-Id": "7"}),
                "PermissionDeniedError",
                403,
                "余额",
            ),
        ]
    ),
]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("vendor", "fault", "kind", "status", "words"), ERRORS)
def test_an_error_is_the_sdks_own_and_matches_the_scripted_one(
    model_server, vendor, fault, kind, status, words, stream
):
    with pytest.raises(vendor.sdk.APIStatusError) as caught:
        vendor(model_server(fault)).create(stream=stream)
    error = caught.value
    assert (type(error).__name__, error.status_code) == (kind, status)
    assert words in (error.body if isinstance(error.body, str) else str(error))
    fault = copy.copy(fault)
    fault.vendor = vendor.sdk.__name__
    assert (error.body, error.type, str(error)) == (fault.body, fault.type, str(fault))
    assert dict(fault.headers).items() <= dict(error.response.headers).items()
    if vendor is OpenAI:
        assert (error.code, error.param) == (fault.code, fault.param)
    else:
        assert (error.error_code, error.api_message) == (fault.error_code, fault.api_message)


@pytest.mark.parametrize("step", [ConnectionReset(), StreamCut(), ConnectionError()], ids=repr)
def test_a_dropped_connection(model_server, vendor, step):
    with pytest.raises(vendor.sdk.APIConnectionError) as caught:
        vendor(model_server(step)).create()
    assert type(caught.value) is vendor.sdk.APIConnectionError


def read_until_failure(client):
    received = []
    with pytest.raises(Exception) as caught:
        for event in client.create(stream=True):
            received.append(client.text_of(event))
    return "".join(received), caught.value


def test_a_cut_stream_delivers_its_text_and_then_fails(model_server, vendor):
    text, error = read_until_failure(vendor(model_server(StreamCut(TEXT))))
    assert text == TEXT
    assert isinstance(error, httpx2.RemoteProtocolError | vendor.sdk.APIConnectionError)


def test_an_error_event_has_status_200_or_none(model_server, vendor):
    text, error = read_until_failure(vendor(model_server(StreamError(TEXT))))
    assert text == TEXT and isinstance(error, vendor.sdk.APIError)
    assert getattr(error, "status_code", None) == (200 if vendor is Anthropic else None)
    assert "overloaded" in str(error)


def ask(vendor, server, is_async, **options):
    client = vendor(server, is_async, **options)

    async def create():
        async with client.api:
            return await client.create()

    return client.read(asyncio.run(create()) if is_async else client.create())[0]


@pytest.mark.parametrize("is_async", [False, True])
def test_the_sdks_own_retries_wait_in_virtual_time(clock, model_server, vendor, is_async):
    limits = [RateLimited(50), RateLimited(20.5, form="ms"), RateLimited(39.5, form="date")]
    server = model_server(*limits, ConnectionReset(), "ok")
    assert ask(vendor, server, is_async, max_retries=4) == "ok"
    assert clock.sleeps[:3] == [50, 20.5, 39.5] and len(clock.sleeps) == 4
    assert [request.time for request in server.requests] == [0, 50, 70.5, 110, clock.elapsed]
    assert [event.value for event in clock.timeline.of("call")] == server.script.steps


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("timeout", "kind", "elapsed"),
    [(90, "APITimeoutError", 90), (600, "APITimeoutError", 600), (None, "APIConnectionError", 600)],
)
def test_a_stall_takes_virtual_time(clock, model_server, vendor, is_async, timeout, kind, elapsed):
    with pytest.raises(vendor.sdk.APIConnectionError) as caught:
        ask(vendor, model_server(Stall()), is_async, timeout=timeout)
    assert (type(caught.value).__name__, round(clock.elapsed, 3)) == (kind, elapsed)
    assert clock.sleeps == []


def arrivals(client, clock, is_async):
    """The time of the headers, and of each chunk of text."""

    async def read():
        async with client.api:
            stream = await client.create(stream=True)
            return [clock.elapsed, *[clock.elapsed async for e in stream if client.text_of(e)]]

    if is_async:
        return asyncio.run(read())
    stream = client.create(stream=True)
    return [clock.elapsed, *(clock.elapsed for event in stream if client.text_of(event))]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_slow_stream_arrives_at_its_exact_times(clock, model_server, vendor, is_async):
    server = model_server(Slow("x" * 24, latency=2, first_token=30, per_chunk=0.25))
    assert arrivals(vendor(server, is_async), clock, is_async) == [2, 32, 32.25, 32.5]
    assert clock.sleeps == []


@pytest.mark.parametrize("is_async", [False, True])
def test_a_slow_reply_that_is_not_streamed_takes_the_sum(clock, model_server, is_async):
    server = model_server(Slow("x" * 24, latency=2, first_token=30, per_chunk=0.25), repeat=True)
    assert (ask(OpenAI, server, is_async), clock.elapsed) == ("x" * 24, 32.5)
    with pytest.raises(openai.APITimeoutError):
        ask(OpenAI, server, is_async, timeout=10)
    assert clock.elapsed == 42.5


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(("step", "elapsed"), [(StreamStall(), 45), (OnlyPings(300), 300)])
def test_a_read_time_out_ends_a_stall_but_not_pings(
    clock, model_server, vendor, is_async, step, elapsed
):
    with pytest.raises((httpx2.TransportError, vendor.sdk.APIConnectionError)):
        arrivals(vendor(model_server(step), is_async, timeout=45), clock, is_async)
    assert clock.elapsed == elapsed


def test_a_deadline_ends_pings(clock, model_server):
    async def main():
        async with asyncio.timeout(100):
            await client.create()

    client = OpenAI(model_server(OnlyPings()), is_async=True, timeout=45)
    with pytest.raises(TimeoutError):
        asyncio.run(main())
    assert clock.elapsed == 100


@pytest.mark.parametrize("is_async", [False, True])
def test_only_a_time_out_ends_a_connection_that_never_answers(clock, is_async):
    with ModelServer(NoAnswer()) as server, pytest.raises(openai.APITimeoutError):
        ask(OpenAI, server, is_async, timeout=5000)
    with (
        pytest.raises(AssertionError, match="no time-out"),
        ModelServer(NoAnswer()) as server,
        pytest.raises(openai.APIConnectionError),
    ):
        ask(OpenAI, server, is_async, timeout=None)


def test_a_rate_limit_refuses_an_early_retry_and_refills(clock, model_server):
    server = model_server("a", "b", "c", limit=RateLimit(2, per=60))
    assert [ask(OpenAI, server, False) for _ in "ab"] == ["a", "b"]
    for sleep, asked in [(0, "30"), (10, "20")]:
        time.sleep(sleep)
        with pytest.raises(openai.RateLimitError) as caught:
            ask(OpenAI, server, False)
        assert caught.value.response.headers["retry-after"] == asked
    assert (ask(OpenAI, server, False, max_retries=1), clock.elapsed) == ("c", 30)


def test_a_step_may_be_a_function_of_the_request(model_server, vendor):
    server = model_server(
        lambda request: f"{request.model} heard {request.text}", lambda _: Overloaded
    )
    assert ask(vendor, server, False) == "m heard Hello"
    with pytest.raises(vendor.sdk.InternalServerError):
        ask(vendor, server, False)


@pytest.mark.parametrize(
    ("step", "reason"), [(lambda r: r.json["x"], "KeyError: 'x'"), (lambda r: None, "send None")]
)
def test_a_step_function_that_fails_fails_the_test(step, reason):
    with (
        pytest.raises(AssertionError, match=reason),
        ModelServer(step) as server,
        pytest.raises(openai.BadRequestError),
    ):
        ask(OpenAI, server, False)


def test_with_no_clock_a_stall_is_real(model_server, vendor):
    with pytest.raises(vendor.sdk.APITimeoutError):
        ask(vendor, model_server(Stall(), allow_unused=True), False, timeout=0.05)


def test_a_slow_server_does_not_let_a_virtual_time_out_fire(clock, model_server):
    server = model_server(lambda request: time.sleep(0.1) or "ok")
    clock.io_grace = 0.01
    assert (ask(Anthropic, server, True, timeout=60), clock.elapsed) == ("ok", 0)


def test_requests_are_kept(model_server, vendor):
    server = model_server("ok")
    vendor(server).create()
    (request,) = server.requests
    assert request.json["messages"] == HELLO
    assert {"dummy", "Bearer dummy"} & set(request.headers.values())


def test_a_request_past_the_end_is_refused_without_retries_and_fails_the_test(vendor):
    with (
        pytest.raises(AssertionError, match="made call 1, but the script has 0 steps"),
        ModelServer() as server,
        pytest.raises(vendor.sdk.BadRequestError, match="ran out of steps"),
    ):
        vendor(server, max_retries=2).create()
    assert len(server.requests) == 1
    assert "max_retries" not in server.problems[0]


def test_an_sdks_own_retry_past_the_end_is_named(vendor, clock):
    with (
        pytest.raises(AssertionError, match="The SDK retried by itself: give it max_retries=0"),
        ModelServer(Overloaded()) as server,
        pytest.raises(vendor.sdk.BadRequestError, match="repeat=True"),
    ):
        vendor(server, max_retries=2).create()


def test_starting_a_server_takes_no_time_off_a_timer(clock):
    async def main():
        timer = asyncio.ensure_future(asyncio.sleep(0.013))
        await asyncio.sleep(0)
        with ModelServer():
            await timer

    asyncio.run(main())
    assert clock.elapsed == 0.013


def test_a_fault_that_never_fired_fails_the_test_unless_allowed():
    with ModelServer("spare"), ModelServer(Overloaded(), allow_unused=True):
        pass
    with (
        pytest.raises(AssertionError, match=r"never fired: Overloaded\(\)"),
        ModelServer(Overloaded),
    ):
        pass


def test_a_step_that_cannot_be_sent_is_named():
    with pytest.raises(TypeError, match=r"cannot send ValueError\('x'\)"):
        ModelServer(ValueError("x"))


def test_closing_leaves_nothing_behind():
    receive = socket.socket.recv
    with ModelServer() as server:
        idle = socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])))
    idle.close()
    assert socket.socket.recv is receive and "recv" not in vars(socket.socket)
    assert not server._listener._open


@pytest.mark.slow
def test_through_the_fixture_an_unfired_fault_is_a_failure_and_not_an_error(tmp_path):
    (tmp_path / "test_unfired.py").write_text(
        "from pytest_agentlab import Overloaded\n"
        "def test_it(model_server):\n"
        "    model_server(Overloaded())\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "never fired: Overloaded()" in output
    assert output.splitlines()[-1].startswith("1 failed in")
