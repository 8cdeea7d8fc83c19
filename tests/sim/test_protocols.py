"""Each protocol, checked against its SDK's types: what it sends, accepts and refuses."""

import http.client
import json

import anthropic
import httpx2
import openai
import pydantic
import pytest
from google import genai

from pytest_agentlab import (
    MaxTokens,
    ModelServer,
    Overloaded,
    PromptTooLong,
    QuotaExhausted,
    RateLimited,
    Refusal,
    Reply,
    ServerError,
    StreamEndsEarly,
    StreamError,
    ToolCall,
    ToolConcurrency,
    Unauthorized,
    Unsupported,
)

HELLO = {"role": "user", "content": "Hello"}
SEARCH = ToolCall("search", {"query": "a long enough query"})
BROKEN = ToolCall("search", '{"query": "a lo')
THOUGHTFUL = Reply("Let me look, 稍等.", (SEARCH, SEARCH), thinking="I should search.")
GEMINI = "/v1beta/models/m:generateContent"
GEMINI_STREAM = "/v1beta/models/m:streamGenerateContent?alt=sse"
BODY = {
    "model": "m",
    "max_tokens": 9,
    "messages": [HELLO],
    "input": "Hello",
    "contents": [{"parts": [{"text": "Hello"}]}],
}


def post(server, path, body):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    connection.request("POST", path, body if isinstance(body, str) else json.dumps(body))
    response = connection.getresponse()
    answer = response.status, response.read().decode()
    connection.close()
    return answer


def client(kind, **options):
    """Loading certificates is most of a client's cost, and plain HTTP needs none."""
    return kind(http_client=httpx2.Client(verify=False), max_retries=0, **options)


@pytest.fixture
def gemini():
    return lambda: genai.Client(http_options={"httpx_client": httpx2.Client(verify=False)})


TYPES = [
    ("/v1/messages", False, anthropic.types.Message),
    ("/v1/messages", True, anthropic.types.RawMessageStreamEvent),
    ("/v1/chat/completions", False, openai.types.chat.ChatCompletion),
    ("/v1/chat/completions", True, openai.types.chat.ChatCompletionChunk),
    ("/v1/responses", False, openai.types.responses.Response),
    ("/v1/responses", True, openai.types.responses.ResponseStreamEvent),
    (GEMINI, False, genai.types.GenerateContentResponse),
    (GEMINI_STREAM, True, genai.types.GenerateContentResponse),
]


@pytest.mark.slow
@pytest.mark.parametrize(("path", "stream", "kind"), TYPES)
def test_every_reply_has_the_sdks_type(model_server, path, stream, kind):
    steps = ["Hi", "", THOUGHTFUL, BROKEN, MaxTokens("", (BROKEN,)), Refusal()]
    server, adapter = model_server(*steps), pydantic.TypeAdapter(kind)
    for _ in steps:
        status, text = post(server, path, {**BODY, "stream": stream})
        parts = [line[6:] for line in text.splitlines() if line.startswith("data: {")]
        assert status == 200 and bool(parts) == stream
        for part in parts or [text]:
            adapter.validate_json(part)


@pytest.mark.parametrize("stream", [False, True])
def test_responses(model_server, stream):
    server = model_server(THOUGHTFUL, "Found.", Refusal("No."))
    responses = client(openai.OpenAI).responses

    def create(**options):
        if not stream:
            return responses.create(model="m", **options)
        with responses.stream(model="m", **options) as events:
            return events.get_final_response()

    first = create(input="Hello")
    thought, _, *calls = first.output
    assert (first.output_text, thought.summary[0].text) == (THOUGHTFUL.text, THOUGHTFUL.thinking)
    assert [json.loads(call.arguments) for call in calls] == [SEARCH.arguments] * 2
    results = [{"type": "function_call_output", "call_id": c.call_id, "output": "7"} for c in calls]
    assert create(input=results, previous_response_id=first.id).output_text == "Found."
    roles = [message.role for message in server.requests[-1].messages]
    assert roles == ["user", "assistant", "tool", "tool"]
    assert create(input="Hello").output[0].content[0].refusal == "No."


def test_a_response_that_breaks_off(model_server):
    model_server(MaxTokens(), StreamEndsEarly(), StreamError())
    create = client(openai.OpenAI).responses.create
    assert create(model="m", input="Hello").incomplete_details.reason == "max_output_tokens"
    *_, last = create(model="m", input="Hello", stream=True)
    assert last.type == "response.output_text.delta"
    with pytest.raises(openai.APIError, match="overloaded"):
        list(create(model="m", input="Hello", stream=True))


def test_counting_tokens_takes_no_step(model_server, gemini):
    server = model_server()
    counts = [
        client(anthropic.Anthropic).messages.count_tokens(model="m", messages=[HELLO]).input_tokens,
        client(openai.OpenAI).responses.input_tokens.count(model="m", input="Hello").input_tokens,
    ]
    with gemini() as google:
        counts.append(google.models.count_tokens(model="m", contents="Hello").total_tokens)
    assert counts == [2, 2, 2] and not server.script.calls


def test_azure_names_the_model_in_its_path(model_server):
    server = model_server("a", "b")
    azure = client(openai.AzureOpenAI, azure_deployment="mine")
    reply = azure.chat.completions.create(model="m", messages=[HELLO])
    assert (reply.choices[0].message.content, server.requests[0].model) == ("a", "mine")
    assert client(openai.AzureOpenAI).responses.create(model="m", input="Hi").output_text == "b"


@pytest.mark.parametrize("stream", [False, True])
def test_anthropics_tool_runner_continues_a_thread(model_server, stream):
    @anthropic.beta_tool
    def search(query: str) -> str:
        """Search."""
        return query.upper()

    server = model_server(THOUGHTFUL, lambda request: request.text)
    runner = client(anthropic.Anthropic).beta.messages.tool_runner(
        model="m", max_tokens=9, messages=[HELLO], tools=[search], stream=stream
    )
    assert runner.until_done().content[0].text == "A LONG ENOUGH QUERY"
    assert server.requests[1].json["thread"]["type"] == "continue"
    assert server.requests[1].messages[0].text == "Hello"


def test_anthropic_streams_thinking_and_broken_arguments(model_server):
    model_server(THOUGHTFUL, BROKEN, Refusal())
    messages, request = client(anthropic.Anthropic).messages, {"model": "m", "max_tokens": 9}
    with messages.stream(**request, messages=[HELLO]) as stream:
        thought = stream.get_final_message().content[0]
    assert thought.thinking == THOUGHTFUL.thinking and thought.signature
    events = messages.create(**request, messages=[HELLO], stream=True)
    deltas = [event.delta for event in events if event.type == "content_block_delta"]
    assert "".join(delta.partial_json for delta in deltas) == BROKEN.arguments
    assert messages.create(**request, messages=[HELLO]).stop_reason == "refusal"


def test_chat_misbehaves(model_server):
    model_server(BROKEN, Refusal("No."), SEARCH)
    chat = client(openai.OpenAI).chat.completions

    def create(**options):
        return chat.create(model="m", messages=[HELLO], **options).choices[0].message

    assert create().tool_calls[0].function.arguments == BROKEN.arguments
    assert create().refusal == "No."
    assert create(functions=[{"name": "search"}]).function_call.name == "search"


@pytest.mark.parametrize("stream", [False, True])
def test_gemini_runs_its_tools(model_server, gemini, stream):
    def search(query: str) -> str:
        """Search."""
        return query.upper()

    model_server(Reply("", (SEARCH, SEARCH), thinking="Hm, let me see."), lambda r: r.text)
    with gemini() as google:
        chat = google.chats.create(model="m", config={"tools": [search]})
        chunks = list(chat.send_message_stream("Hello")) if stream else [chat.send_message("Hello")]
    assert "".join(chunk.text or "" for chunk in chunks) == '{"result": "A LONG ENOUGH QUERY"}'


def test_gemini_misbehaves(model_server, gemini):
    steps = [MaxTokens(), StreamEndsEarly(), Refusal(), BROKEN]
    model_server(*steps, StreamError())
    with gemini() as google:
        stream = google.models.generate_content_stream
        endings = [list(stream(model="m", contents="Hi"))[-1].candidates[0] for _ in steps]
        with pytest.raises(genai.errors.ServerError, match="overloaded"):
            list(stream(model="m", contents="Hi"))
    reasons = [ending.finish_reason for ending in endings]
    assert reasons == ["MAX_TOKENS", None, "SAFETY", "MALFORMED_FUNCTION_CALL"]


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        (RateLimited, {"retry_after": 7}, "'retryDelay': '7s'"),
        (Overloaded, {}, "503 UNAVAILABLE"),
        (ServerError, {}, "500 INTERNAL"),
        (QuotaExhausted, {}, "PerDay"),
        (QuotaExhausted, {"form": "credit"}, "prepayment"),
        (Unauthorized, {}, "API_KEY_INVALID"),
        (PromptTooLong, {}, "input token count"),
        (ToolConcurrency, {}, "function response parts"),
    ],
)
def test_geminis_errors_match_the_scripted_ones(model_server, gemini, kind, options, words):
    model_server(kind(**options))
    with gemini() as google, pytest.raises(genai.errors.APIError, match=words) as caught:
        google.models.generate_content(model="m", contents="Hello")
    error, fault = caught.value, kind(**options, vendor="gemini")
    for name in ("code", "status", "message", "details"):
        assert getattr(error, name) == getattr(fault, name)
    assert str(error) == str(fault)


def said(role, *content):
    return {"role": role, "content": list(content)}


def messages(*later):
    return "/v1/messages", {**BODY, "messages": [HELLO, *later]}


def chat(*later):
    return "/chat/completions", {**BODY, "messages": [HELLO, *later]}


def responses(*later, **options):
    return "/v1/responses", {**BODY, "input": [HELLO, *later], **options}


def contents(*later):
    return GEMINI, {"contents": [*BODY["contents"], *later]}


TEXT = {"type": "text", "text": "Here."}
USE = said("assistant", {"type": "tool_use", "id": "t1", "name": "f", "input": {}})
RESULT = {"type": "tool_result", "tool_use_id": "t1"}
CALLS = {"role": "assistant", "tool_calls": [{"id": "t1", "function": {"arguments": "{}"}}]}
TOOL = {"role": "tool", "tool_call_id": "t1", "content": ""}
CALL = {"type": "function_call", "call_id": "t1", "name": "f", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "t1", "output": "7"}
ASKS = {"role": "model", "parts": [{"functionCall": {"name": "f"}}] * 2}
ANSWER = {"function_response": {"name": "f", "response": {}}}

ACCEPTED = [
    messages({"role": "system", "content": "Be brief."}),
    messages(USE, said("user", RESULT, TEXT)),
    messages(USE, said("assistant", TEXT), said("user", RESULT), HELLO),
    messages({"role": "assistant", "content": ""}),
    chat(CALLS, TOOL, {"role": "developer", "content": ""}),
    chat({"role": "assistant", "function_call": {}}, {"role": "function", "content": None}),
    ("/openai/v1/chat/completions?api-version=1", BODY),
    responses(CALL, HELLO, {"type": "reasoning", "summary": []}, OUTPUT),
    contents(ASKS, {"role": "user", "parts": [{"text": "Here."}, ANSWER, ANSWER]}),
]
REFUSED = [
    (("/v1/v1/messages", BODY), "has /v1 twice"),
    (("/v1/messages", "{oops"), "not a JSON object"),
    (("/v1/messages", {}), "'model' is missing"),
    (("/v1/messages", {**BODY, "max_tokens": None}), "'max_tokens' is missing"),
    (("/v1/messages", {**BODY, "messages": []}), "at least one"),
    (("/v1/messages", {**BODY, "thread": "mine"}), "wrong type"),
    (("/v1/messages", {**BODY, "thread": {"type": "continue"}}), "no thread ends with"),
    (messages(TOOL), r"messages\[1\] needs a 'role'"),
    (messages(USE, HELLO), r"'t1' in messages\[1\] has no result"),
    (messages(USE, said("user", TEXT, RESULT)), "results come before any other text"),
    (messages(USE, said("user", RESULT, RESULT)), "more than one result"),
    (messages(*[USE, said("user", RESULT)] * 2), "ids must be unique"),
    (messages(said("user", RESULT)), r"in messages\[1\] follows no such tool call"),
    (messages(said("assistant"), HELLO), r"messages\[1\] has no content"),
    (messages({"role": "user", "content": ""}), "has no content"),
    (messages(said("user", {"type": "text", "text": " "})), "only white space"),
    (messages(said("assistant", {"type": "thinking", "thinking": "Hm."})), "signature"),
    (chat(CALLS), r"'t1' in messages\[1\] has no result"),
    (chat(CALLS, HELLO, TOOL), "has no result right after it"),
    (chat(CALLS, TOOL, TOOL), "more than one result"),
    (chat(TOOL), "follows no such tool call"),
    (chat({"role": "user", "content": None}), "has no 'content'"),
    (chat({"role": "assistant", "content": None}), "needs 'content' or 'tool_calls'"),
    (chat({"role": "assistant", "content": "", "tool_calls": []}), "at least one"),
    (responses(CALL), "'t1' has no result"),
    (responses(OUTPUT), "follows no such tool call"),
    (responses(CALL, {**OUTPUT, "output": {}}), "needs text"),
    (responses(previous_response_id="resp_9"), "no response with the id"),
    (contents(ASKS, {"parts": [ANSWER]}), r"'f' in contents\[1\] has no result"),
    (contents({"role": "assistant", "parts": [{"text": "Hi"}]}), "needs a 'role'"),
    (contents({"parts": []}), "at least one"),
]


@pytest.mark.parametrize(("path", "body"), ACCEPTED)
def test_what_the_vendor_accepts_is_accepted(model_server, path, body):
    assert post(model_server("ok"), path, body)[0] == 200


@pytest.mark.parametrize(("request_", "reason"), REFUSED)
def test_a_malformed_request_is_refused_and_uses_no_step(request_, reason):
    with pytest.raises(AssertionError, match=f"malformed.*{reason}"), ModelServer("ok") as server:
        status, text = post(server, *request_)
    assert status in (400, 404) and json.loads(text)["error"]["message"] == server.problems[0]
    assert server.script.remaining == ["ok"]


@pytest.mark.parametrize(("path", "body"), [("/v1/embeddings", {}), responses(background=True)])
def test_what_the_server_lacks_is_not_the_users_fault(path, body):
    with pytest.raises(Unsupported, match="not a fault in the code"), ModelServer() as server:
        post(server, path, body)
    with ModelServer(allow_unsupported=True) as server:
        assert "is unsupported" in post(server, path, body)[1]
    assert not server.problems and not server.timeline.of("call")
