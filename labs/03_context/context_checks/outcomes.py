"""Cases for choose_recovery: each is an outcome, its path, and what it teaches.

Errors are worded as providers word them, and the table gets the real cause of each right.
"""

import pytest_agentlab
from context_checks.blocks import call, text
from pytest_agentlab import (
    ConnectionReset,
    Overloaded,
    PromptTooLong,
    QuotaExhausted,
    RateLimited,
    Unauthorized,
    expect,
)


class APIError(pytest_agentlab.APIError):
    """In this lab, an error's repr has its status too."""

    def __repr__(self):
        status = f" with status_code {self.status_code}" if hasattr(self, "status_code") else ""
        return super().__repr__() + status


class APIConnectionError(APIError):
    pass


class ReadTimeout(APIError):
    pass


class ProxyError(APIConnectionError):
    pass


def http(status, message):
    return APIError(message, status_code=status)


def cases(path, why, *errors):
    return [(error, path, why) for error in errors]


def judge(lab, errors):
    for error, path, why in errors:
        name = "APIError" if hasattr(error, "summary") else type(error).__name__
        name = "ConnectionResetError" if isinstance(error, ConnectionResetError) else name
        given = f"{name}({str(error)!r})"
        if hasattr(error, "status_code"):
            given += f" with status_code {error.status_code}"
        expect(lab.choose_recovery(error), lab.Recovery[path], why, input=given)


def judge_replies(lab):
    half = call(1, "write_file", path="app.py")
    whole = "A reply that was not cut off needs no recovery, whatever its text says."
    cut = "A reply that stopped at max_tokens is cut off, and the model can go on from there."
    for content, stop_reason, path in [
        ([text("Done.")], "end_turn", "NORMAL"),
        ([text("The first step is")], "max_tokens", "CONTINUE"),
        ([half], "tool_use", "NORMAL"),
        ([half], "max_tokens", "CONTINUE"),
        ([], "max_tokens", "CONTINUE"),
        ([text("Step 1")], "stop_sequence", "NORMAL"),
        ([text("On a rate limit or 'prompt is too long', see max_tokens.")], "end_turn", "NORMAL"),
        ([text("If the prompt is too long, or on a rate limit,")], "max_tokens", "CONTINUE"),
    ]:
        got = lab.choose_recovery(lab.Reply(content, stop_reason))
        expect(got, lab.Recovery[path], whole if path == "NORMAL" else cut)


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
    + TOO_LONG[:1]
)

UNREACHABLE = (
    cases(
        "BACK_OFF",
        "A connection error or a time-out is worth a wait. The name of its class says so.",
        ConnectionReset(),
        TimeoutError(),
        APIConnectionError("Error communicating with the model"),
        ReadTimeout(""),
    )
    + cases(
        "BACK_OFF",
        "A base of this error's class has Connection in its name.",
        BrokenPipeError("Broken pipe"),
        ProxyError("The tunnel closed"),
    )
    + cases(
        "BACK_OFF",
        "A status from 500 to 599 is the server's trouble, and worth a wait.",
        *(http(status, "Something went wrong") for status in (500, 502, 503, 504, 522, 599)),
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
        "No rule matches this error: neither a wait nor a shorter prompt will cure it.",
        ValueError("unknown error"),
        KeyError("content"),
        http(None, "model 'llama2' not found, try pulling it first"),
        http(400, "The response was filtered. Please modify your prompt and retry."),
        http(400, "messages.4290.content: Field required"),
        http(422, "temperature must be at most 1"),
        http(428, "A precondition is required"),
        http(431, "Request header fields are invalid"),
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
    + THROTTLED[2:3]
)
