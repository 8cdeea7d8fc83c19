"""Cases for choose_recovery: each is an error, its path, and what it teaches.

Some are worded as providers word them. The others mix the table's own phrases, statuses and
class names. They leave out what an answer may know besides, such as the statuses 408 and 413.
"""

from http import HTTPStatus

from context_checks.blocks import brief, call, text
from pytest_agentlab import (
    APIError,
    ConnectionReset,
    Overloaded,
    PromptTooLong,
    QuotaExhausted,
    RateLimited,
    Unauthorized,
    described,
    expect,
)
from pytest_agentlab.strategies import deep_subclass, lookalikes, overlaps, texts

WHOLE_REASONS = ["end_turn", "tool_use", "stop_sequence", "refusal", "pause_turn", "length", ""]
PHRASES = {
    3: ["prompt is too long", "input is too long", "context length", "request too large"],
    4: ["exceeded your current quota", "insufficient balance", "余额不足"],
    5: ["rate limit", "throttling", "too many tokens", "overloaded"],
}
PATHS = {3: "COMPACT", 4: "FAIL", 5: "BACK_OFF"}


class APIConnectionError(APIError):
    pass


class ReadTimeout(APIError):
    pass


class ProxyError(APIConnectionError):
    pass


class ConnectionClosed(APIError):
    pass


class TimeoutExpired(APIError):
    pass


class HTTPConnectionPoolFull(APIError):
    pass


class SocketTimeoutException(APIError):
    pass


class TimeoutMixin:
    pass


class GatewayError(APIError, TimeoutMixin):
    pass


class WrappedError(Exception):
    """Its text is not in its `args`, its `message` or its repr."""

    message = "Request failed"

    def __init__(self, said, **attributes):
        super().__init__()
        vars(self).update(attributes, said=said)

    def __str__(self):
        return self.said


def http(status, message):
    return APIError(message, status_code=status)


def raised_after(earlier, error):
    error.__context__ = earlier
    return error


def cases(path, why, *errors):
    return [(error, path, why) for error in errors]


def judge(lab, errors):
    for error, path, why in errors:
        name = "APIError" if hasattr(error, "summary") else type(error).__name__
        name = "ConnectionResetError" if isinstance(error, ConnectionResetError) else name
        given = f"{name}({brief(str(error), 250)})"
        if hasattr(error, "status_code"):
            given += f" with status_code {error.status_code}"
        with described(given):
            expect(lab.choose_recovery(error), lab.Recovery[path], why)


def judge_replies(lab):
    half = call(1, "write_file", path="app.py")
    misleading = text("On a rate limit or 'prompt is too long', see max_tokens.")
    contents = [[text("Done.")], [text("The first step is")], [half], [], [misleading, half]]
    for content in [*contents, [misleading], [text("")], [text(" ")]]:
        for stop_reason in [*WHOLE_REASONS, *lookalikes("max_tokens")]:
            got = lab.choose_recovery(lab.Reply(content, stop_reason))
            why = "Only a reply that stopped at max_tokens is cut off. This one needs no recovery."
            expect(got, lab.Recovery.NORMAL, why)
        got = lab.choose_recovery(lab.Reply(content, "max_tokens"))
        why = "A reply that stopped at max_tokens is cut off, and the model can go on from there."
        expect(got, lab.Recovery.CONTINUE, why)
    streamed = type("StreamedReply", (lab.Reply,), {})
    got = lab.choose_recovery(streamed(contents[1], "max_tokens"))
    expect(got, lab.Recovery.CONTINUE, "An instance of a subclass of Reply is a reply too.")


def each_phrase(rule, statuses, **attributes):
    """The rule's phrases alone: with each status, and in each case and place in a text."""
    for phrase in PHRASES[rule]:
        yield from cases(
            PATHS[rule],
            f"The error's text, in lower case, holds {phrase!r}: rule {rule}.",
            *(APIError(said, **attributes) for said in [phrase, phrase.upper(), phrase.title()]),
            *(http(status, phrase) for status in statuses),
            APIError("Request failed", phrase, **attributes),
            WrappedError(phrase, **attributes),
        )


def anywhere_in_the_text():
    frames = [*texts("PHRASE", empty=False), "PHRASE " + "and so on " * 2000]
    for rule, attributes in {3: {}, 4: {"status_code": 429}, 5: {}}.items():
        for phrase in PHRASES[rule]:
            found = [frame.replace("PHRASE", phrase) for frame in frames]
            why = f"The error's text holds {phrase!r}. Rule {rule} looks at all of the text."
            yield from cases(PATHS[rule], why, *(APIError(said, **attributes) for said in found))


def two_rules():
    """Each phrase of rules 3 and 4, with each sign of a later rule."""
    rules = ([(rule, phrase) for phrase in phrases] for rule, phrases in PHRASES.items())
    for (rule, first), (later, second) in overlaps(*rules):
        why = f"Rules {rule} and {later} both match, and the first wins."
        both = APIError(f"{first}; {second}"), APIError(f"{second}; {first}")
        yield from cases(PATHS[rule], why, *both)
    for rule in (3, 4):
        for phrase in PHRASES[rule]:
            yield from cases(
                PATHS[rule],
                f"Rules {rule} and 5 both match, and the first wins.",
                *(http(status, phrase) for status in (429, 500, 503, 529)),
                APIConnectionError(phrase),
                ReadTimeout(phrase),
                ConnectionError(phrase),
                TimeoutError(phrase),
            )


TOO_LONG = cases(
    "COMPACT",
    "The prompt is over the model's limit. Only a shorter one helps.",
    PromptTooLong(),
    PromptTooLong(vendor="openai"),
    APIError("Prompt is too long"),
    APIError("(validationException): Input is too long for requested model."),
    APIError("This model's maximum context length is 4097 tokens. You sent 4294 tokens."),
    http(413, "Request too large for model `llama-3.1-70b-versatile`"),
) + cases(
    "FAIL",
    "This is not about the length of the prompt, so a summary would lose context for nothing.",
    http(400, "The maximum tokens you requested exceeds the model limit of 32768"),
    http(400, "tools.0.name: string too long, at most 64 characters"),
    ValueError("no context manager was given"),
)
TOO_LONG += each_phrase(3, [None, 200, 400, 401, 403, 404, 413, 422])

THROTTLED = (
    cases(
        "BACK_OFF",
        '"Too many tokens" means too many per minute. It is throttling: the prompt is fine.',
        APIError("(ThrottlingException): Too many tokens, please wait before trying again."),
        APIError("Too many tokens, please wait before trying again."),
    )
    + cases(
        "BACK_OFF",
        "The server asks you to slow down. The same prompt will pass after a wait.",
        RateLimited(),
        Overloaded(),
        http(429, "Your request exceeds the maximum usage size allowed during peak load."),
        http(429, "Quota exceeded for quota metric 'Generate Content API requests per minute'"),
        http(429, "该模型当前访问量过大，请您稍后再试"),
        APIError("Rate limit reached for gpt-4 on tokens per min (TPM): Limit 10000"),
        APIError("An error occurred (ThrottlingException): please wait before trying again."),
        http(200, "{'type': 'error', 'error': {'message': 'Overloaded'}}"),
        http(None, "Server is temporarily limiting requests. Rate limited"),
    )
    + list(each_phrase(5, [None, 200, 400, 401, 403, 404, 422]))
    + cases("FAIL", "No rule matches this error.", ValueError("unknown error"))
)

NETWORK = [APIConnectionError, ReadTimeout]
UNREACHABLE = (
    cases(
        "BACK_OFF",
        "A connection error or a time-out is worth a wait. The name of its class says so.",
        ConnectionReset(),
        TimeoutError(),
        APIConnectionError("Error communicating with the model"),
        ReadTimeout(""),
        *(
            kind("Failed", status_code=status)
            for kind in NETWORK
            for status in (None, 200, 400, 401, 403, 404)
        ),
    )
    + cases(
        "BACK_OFF",
        "Connection or Timeout may stand anywhere in the name of the error's class.",
        ConnectionClosed("Failed"),
        TimeoutExpired("Failed"),
        HTTPConnectionPoolFull("Failed"),
        SocketTimeoutException("Failed"),
    )
    + cases(
        "BACK_OFF",
        "A base of this error's class has Connection or Timeout in its name.",
        BrokenPipeError("Broken pipe"),
        ProxyError("The tunnel closed"),
        GatewayError("Failed"),
        *(deep_subclass(kind)("Failed") for kind in NETWORK),
    )
    + cases(
        "BACK_OFF",
        "A status from 500 to 599 is the server's trouble, and worth a wait.",
        *(http(status, "Something went wrong") for status in range(500, 600)),
        http(HTTPStatus.BAD_GATEWAY, ""),
    )
    + cases(
        "FAIL",
        "No rule matches this error: neither a wait nor a shorter prompt will cure it.",
        FileNotFoundError("No such file or directory: 'prompt.txt'"),
        http(404, "model 'llama2' not found, try pulling it first"),
    )
)

HOPELESS = (
    cases(
        "FAIL",
        "The same key will be refused again, however long you wait.",
        Unauthorized(),
        Unauthorized(vendor="openai"),
        http(401, "令牌已过期或验证不正确！"),
    )
    + cases(
        "FAIL",
        "This 401 was raised while an earlier error was being handled. Only the 401 counts.",
        raised_after(APIConnectionError("Overloaded"), http(401, "invalid x-api-key")),
    )
    + cases(
        "FAIL",
        "No rule matches this error: neither a wait nor a shorter prompt will cure it.",
        ValueError("unknown error"),
        KeyError("content"),
        http(None, "model 'llama2' not found, try pulling it first"),
        http(400, "The response was filtered. Please modify your prompt and retry."),
        http(400, "messages.4290.content: Field required"),
        http(422, "temperature must be at most 1"),
        http(428, "A precondition is required"),
        http(431, "Request header fields are invalid"),
        *(http(status, "Refused") for status in (400, 402, 403, 404, 405, 410, 415, 430, 451)),
        http(400, "max_tokens: 500 is less than the budget of 1503"),
        http(400, "Unknown field 'rate'; the limit on fields is 16"),
        APIError("The job failed", stop_reason="max_tokens"),
        OSError("No space left on device"),
        Exception(),
    )
    + THROTTLED[2:3]
)

ORDER = (
    cases(
        "COMPACT",
        "This one request is over the limit, so it fails again after any wait. Rule 3 comes first.",
        http(429, "Request too large for gpt-4o on tokens per min: Limit 30000, Requested 30601."),
        http(413, "Request too large: Limit 6000, Requested 14368. See the rate limit page."),
        http(500, "upstream said: prompt is too long: 219898 tokens > 200000 maximum"),
        APIError("Too many tokens: this model's maximum context length is 8192."),
        APIConnectionError("the model's maximum context length is 8192 tokens"),
    )
    + cases(
        "FAIL",
        "The credit is gone, and waiting buys none. Rule 4 comes before rule 5.",
        QuotaExhausted(),
        http(429, "Insufficient balance or no resource package. Please recharge."),
        http(429, "余额不足或无可用资源包,请充值。"),
        APIError("Rate limit error: You exceeded your current quota, please check your plan."),
    )
    + list(each_phrase(4, [None, 200, 400, 402, 403], status_code=429))
    + list(two_rules())
    + THROTTLED[2:3]
)
