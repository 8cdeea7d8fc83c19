"""Faults read like real errors, and carry what the SDKs' errors carry."""

import pickle
import time

import pytest

import pytest_agentlab
from pytest_agentlab import (
    BadGateway,
    ConnectionReset,
    HttpError,
    Overloaded,
    PromptTooLong,
    QuotaExhausted,
    RateLimited,
    ReplyLost,
    ServerError,
    Stall,
    StreamCut,
    StreamError,
    ToolConcurrency,
    Unauthorized,
    Unavailable,
)

FAULTS = [
    (RateLimited(retry_after=7), 429, "rate_limit_error", "exceed the rate limit"),
    (RateLimited(vendor="openai"), 429, "rate_limit_exceeded", "Rate limit reached"),
    (Overloaded(), 529, "overloaded_error", "529 Overloaded (path: /v1/messages, type: "),
    (ServerError(), 500, "api_error", "Internal server error"),
    (Unavailable(), 503, None, "upstream connect error"),
    (BadGateway(), 502, None, "<title>502 Bad Gateway</title>"),
    (QuotaExhausted(), 429, "insufficient_quota", "exceeded your current quota"),
    (QuotaExhausted(vendor="anthropic"), 400, "invalid_request_error", "credit balance"),
    (Unauthorized("abc"), 401, "authentication_error", "invalid x-api-key: abc"),
    (PromptTooLong(), 400, "invalid_request_error", "prompt is too long"),
    (ToolConcurrency(), 400, "invalid_request_error", "tool use concurrency"),
    (HttpError(402, {"error": {"code": "broke"}}), 402, "broke", '402 {"error":'),
    (QuotaExhausted(form="credit"), 429, "credit_balance_exhausted", "no credits"),
    (QuotaExhausted(form="spend_limit"), 429, "project_spend_limit_exceeded", "spend limit"),
    (PromptTooLong(form="window", vendor="openai"), 400, "context_length_exceeded", "window"),
    (Overloaded(vendor="gemini"), 503, 503, "503 UNAVAILABLE. {'error'"),
    (StreamError(), 200, "overloaded_error", "Overloaded"),
    (ConnectionReset(), None, None, "Connection reset by peer"),
    (ReplyLost(), None, None, "Connection reset by peer"),
    (Stall(5), None, None, "timed out"),
    (StreamCut("Hel"), None, None, "peer closed connection"),
]


@pytest.mark.parametrize(("fault", "status", "code", "words"), FAULTS, ids=repr)
def test_status_code_and_wording(fault, status, code, words):
    assert (getattr(fault, "status_code", None), getattr(fault, "code", None)) == (status, code)
    assert words in str(fault)


@pytest.mark.parametrize("fault", [row[0] for row in FAULTS], ids=repr)
def test_a_fault_is_rebuilt_from_its_repr_or_its_pickle(fault):
    pasted = eval(
        repr(fault), {type(fault).__name__: getattr(pytest_agentlab, type(fault).__name__)}
    )
    assert str(pasted) == str(pickle.loads(pickle.dumps(fault))) == str(fault)


@pytest.mark.parametrize(
    ("form", "name", "value"),
    [
        ("seconds", "Retry-After", "7.5"),
        ("ms", "retry-after-ms", "7500"),
        ("date", "RETRY-AFTER", "Thu, 15 Jan 2026 13:00:08 GMT"),
    ],
)
def test_the_wait_is_in_the_headers_and_counts_from_the_call(clock, script, form, name, value):
    call = script(RateLimited(retry_after=7.5, form=form))
    time.sleep(3600)
    with pytest.raises(RateLimited) as caught:
        call()
    assert caught.value.headers[name] == caught.value.response.headers.get(name) == value


def test_a_raw_response_asks_for_the_wait_in_its_headers():
    headers = [
        {"Retry-After": "3"},
        {"retry-after-ms": "250", "retry-after": "3"},
        {"retry-after": "?"},
    ]
    assert [HttpError(503, "", each).retry_after for each in headers] == [3, 0.25, None]


@pytest.mark.parametrize(
    "fault",
    [
        ToolConcurrency(),
        QuotaExhausted(form="spend_limit", vendor="anthropic"),
        HttpError(429, {"error": {"type": "insufficient_quota", "code": "a_new_one"}}),
        HttpError(429, {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}),
    ],
    ids=repr,
)
def test_sending_it_again_cannot_help(fault):
    assert fault.hopeless


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: RateLimited(-1), "not -1"),
        (lambda: RateLimited(1, form="hours"), "not 'hours'"),
        (lambda: Overloaded(vendor="acme"), "not 'acme'"),
        (lambda: QuotaExhausted(form="debt"), "'credit' or 'spend_limit', not 'debt'"),
        (lambda: HttpError(42), "not 42"),
        (lambda: Stall(float("nan")), "not nan"),
    ],
)
def test_a_bad_argument_is_named(make, reason):
    with pytest.raises(ValueError, match=reason):
        make()
