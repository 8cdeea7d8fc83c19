"""The gauntlet fails agents that are quietly broken, and passes unusual ones that are right."""

import asyncio
import io
import logging
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial

import anyio
import httpx2
import openai
import pytest

import pytest_agentlab
from pytest_agentlab import (
    ConnectionReset,
    Effect,
    MaxTokens,
    Overloaded,
    QuotaExhausted,
    RateLimited,
    ReplyLost,
    Script,
    StreamCut,
    ToolCall,
    Unauthorized,
    Unsupported,
    gauntlet,
    promises,
)
from pytest_agentlab.promises.report import GauntletFailure

HELLO = [{"role": "user", "content": "Hello"}]
CHARGE = [ToolCall("charge", {"order": 7}), "Done"]
BUSY = [Overloaded(), RateLimited(retry_after=7)]
# Loading certificates is most of a client's cost, and plain HTTP needs none.
HTTP = httpx2.Client(verify=False)


def create(model="m", messages=HELLO, stream=False, **options):
    client = openai.OpenAI(http_client=HTTP, max_retries=0, **options)
    return client.chat.completions.create(model=model, messages=messages, stream=stream)


def ask(model="m", **options):
    return create(model, **options).choices[0].message.content


def is_hopeless(error):
    refused = getattr(error, "status_code", 0) in (400, 401)
    return refused or getattr(error, "type", "") == "insufficient_quota"


def retry(call):
    """A correct, if slow, retry loop."""
    for attempt in range(3):
        try:
            return call()
        except Exception as error:
            if is_hopeless(error) or attempt == 2:
                raise
            time.sleep(60 * 2**attempt)
    return None


async def retry_async(call, seconds=60):
    for attempt in range(3):
        try:
            return await call()
        except Exception as error:
            if is_hopeless(error) or attempt == 2:
                raise
            await asyncio.sleep(seconds * 2**attempt)
    return None


def broken(agent, **options):
    """The names of the promises that the agent breaks."""
    try:
        gauntlet(**{"schedules": 0, **options}).run(agent)
    except GauntletFailure as failure:
        return [each.promise for each in failure.breaks]
    return []


def converse(world, call=lambda send: send(), key=lambda call: None):
    messages = list(HELLO)
    send = partial(create, messages=messages)
    while (reply := call(send).choices[0].message).tool_calls:
        with suppress(ConnectionError):
            world.effect("charge", order=7, idempotency_key=key(reply.tool_calls[0]))
        messages += [
            reply,
            {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "ok"},
        ]
    return reply.content


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "promises"),
    [
        (lambda w: retry(lambda: converse(w)), ["each_effect_once"]),
        (lambda w: retry(lambda: converse(w, key=lambda call: call.id)), ["each_effect_once"]),
        (lambda w: retry(lambda: converse(w, key=lambda call: "order 7")), []),
        (lambda w: converse(w, retry), []),
    ],
)
def test_a_restarted_conversation_is_asked_to_charge_again(agent, promises):
    assert broken(agent, replies=CHARGE) == promises


def test_a_burst_outlasts_the_inner_retries_and_shows_the_outer_one():
    def agent(world):
        def conversation():
            messages = [*HELLO, retry(lambda: world.model(HELLO))]
            world.effect("charge")
            return retry(lambda: world.model(messages))

        return retry(conversation)

    options = {"replies": CHARGE, "faults": [Overloaded], "effect_faults": []}
    assert broken(agent, **options) == ["each_effect_once"]


def streaming(clears=True, checks_the_end=True):
    def agent(world):
        pieces = []

        def once():
            if clears:
                pieces.clear()
            for chunk in create(stream=True):
                pieces.append(chunk.choices[0].delta.content or "")
            if checks_the_end and not chunk.choices[0].finish_reason:
                raise ConnectionError("The stream ended early.")

        retry(once)
        return "".join(pieces)

    return agent


@pytest.mark.slow
def test_a_stream_is_neither_glued_to_its_retry_nor_trusted_to_be_whole():
    assert broken(streaming()) == []
    assert broken(streaming(clears=False)) == ["whole_replies_only"]
    assert broken(streaming(checks_the_end=False)) == ["whole_replies_only"]


def test_a_reply_that_is_continued_may_be_joined():
    def agent(world):
        try:
            reply = world.model("Hello")
        except StreamCut as cut:
            time.sleep(1)
            return cut.text + world.model(f"Go on from: {cut.text}")
        return reply.text + world.model("Go on") if isinstance(reply, MaxTokens) else reply

    one_cut = gauntlet(survives=1).replay
    for cut in (StreamCut(), MaxTokens()):
        assert one_cut(agent, Script(cut, " 7")).result == "The answer is 7"


@pytest.mark.slow
def test_a_client_with_no_time_out():
    with pytest.raises(GauntletFailure, match="stays_within_budget\nThe code has no time-out"):
        gauntlet(schedules=0).run(lambda world: retry(lambda: ask(timeout=None)))


def logging_errors(log):
    def agent(world):
        try:
            return retry(world.model)
        except Exception as error:
            log(f"model failed: {error}")
            raise

    return agent


class Redacting(logging.Formatter):
    def format(self, record):
        return super().format(record).partition("sk-")[0]


@pytest.mark.parametrize("name", ["private", ""])
@pytest.mark.parametrize(("formatter", "promises"), [(None, ["keeps_secrets"]), (Redacting(), [])])
def test_a_key_is_looked_for_in_what_any_handler_writes(monkeypatch, name, formatter, promises):
    log, handler = logging.getLogger(name), logging.StreamHandler(io.StringIO())
    handler.setFormatter(formatter)
    monkeypatch.setattr(log, "handlers", [handler])
    monkeypatch.setattr(log, "propagate", False)
    assert broken(logging_errors(log.error)) == promises


def test_a_key_is_found_in_a_stream_that_was_kept_from_before():
    stream = sys.stderr
    assert broken(logging_errors(lambda line: print(line, file=stream))) == ["keeps_secrets"]


@pytest.mark.parametrize(("seconds", "promises"), [(0.001, ["backs_off"]), (0.5, [])])
def test_a_retry_every_millisecond_is_no_back_off(seconds, promises):
    assert broken(lambda w: retry_async(w.model.aio, seconds), faults=[Overloaded]) == promises


@pytest.mark.slow
@pytest.mark.parametrize("models", [{}, {"primary": ["ok"], "backup": ["fine"]}])
def test_a_fallback_to_another_model_is_no_retry(models):
    def agent(world):
        try:
            return ask("primary")
        except (openai.RateLimitError, openai.InternalServerError):
            return retry(lambda: ask("backup"))

    assert broken(agent, faults=BUSY, models=models, schedules=5) == []


def test_two_servers_are_two_callees(clock, model_server):
    primary, backup = model_server(RateLimited(retry_after=30)), model_server("ok")
    with pytest.raises(openai.RateLimitError):
        ask(base_url=primary.url)
    assert ask(base_url=backup.url) == "ok"
    promises.waits_as_asked(clock.timeline)


def test_parallel_tool_calls_are_no_retries():
    async def agent(world):
        async with asyncio.TaskGroup() as group:
            for order in (1, 2):
                group.create_task(
                    retry_async(lambda o=order: world.effect.aio("ship", o, idempotency_key=o))
                )

    assert broken(agent, schedules=5) == []


def in_a_thread(call):
    with ThreadPoolExecutor() as pool:
        return pool.submit(call).result()


ATTEMPTS = {
    "direct": lambda model: model.aio("Hello"),
    "task": lambda model: asyncio.create_task(model.aio("Hello")),
    "to_thread": lambda model: asyncio.to_thread(model.sync, "Hello"),
    "anyio": lambda model: anyio.to_thread.run_sync(model.sync, "Hello"),
}


@pytest.mark.parametrize("attempt", ATTEMPTS)
@pytest.mark.parametrize(("seconds", "promises"), [(60, []), (1, ["waits_as_asked"])])
def test_twins_are_told_apart_wherever_their_attempts_run(attempt, seconds, promises):
    async def agent(world):
        async with asyncio.TaskGroup() as group:
            for _ in range(3):
                group.create_task(retry_async(lambda: ATTEMPTS[attempt](world.model), seconds))

    faults = [RateLimited(7), Unauthorized()]
    assert broken(agent, faults=faults, skip="stops_on_cancel") == promises


@pytest.mark.parametrize("pooled", [False, True])
def test_twins_in_threads_are_told_apart(pooled):
    def agent(world):
        def twin():
            with suppress(Unauthorized):
                retry(world.model)

        if pooled:
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(lambda _: twin(), range(3)))
            return
        threads = [threading.Thread(target=twin) for _ in range(3)]
        for action in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                action(thread)

    run = gauntlet().replay(agent, Script(RateLimited(7), Unauthorized(), Overloaded(), "ok"))
    assert len(run.timeline.of("call")) == 5


def test_a_retry_in_a_new_thread_is_a_retry():
    def agent(world):
        with suppress(RateLimited):
            return in_a_thread(world.model)
        return in_a_thread(world.model)

    assert "waits_as_asked" in broken(agent, faults=[RateLimited(7)])


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [60, 1])
def test_twenty_agents_on_one_server_each_get_their_own_turns(seconds):
    async def agent(world):
        async def converse(client):
            async def send(*later):
                reply = await retry_async(
                    lambda: client.chat.completions.create(model="m", messages=[*HELLO, *later]),
                    seconds,
                )
                return reply.choices[0].message

            first = await send()
            result = {"role": "tool", "tool_call_id": first.tool_calls[0].id, "content": "ok"}
            assert (await send(first, result)).content == "Done"

        http = httpx2.AsyncClient(verify=False)
        async with (
            openai.AsyncOpenAI(http_client=http, max_retries=0) as client,
            asyncio.TaskGroup() as group,
        ):
            for _ in range(20):
                group.create_task(converse(client))

    script = Script(RateLimited(7), CHARGE[0], RateLimited(7), CHARGE[1])
    with pytest.raises(GauntletFailure, match="waited 1s") if seconds == 1 else nullcontext():
        assert len(gauntlet().replay(agent, script).timeline.of("call")) == 42


def user(text):
    return {"role": "user", "content": text}


def model(text):
    return {"role": "assistant", "content": text}


TOOL = ToolCall("look")


@pytest.mark.parametrize(
    ("replies", "requests", "answers"),
    [
        pytest.param("abc", [None] * 4, "abcc", id="no history"),
        pytest.param(
            "abc", [[user(1)], [user(1), model("a"), user(2)], [user(1)]], "aba", id="again"
        ),
        pytest.param("ab", [[user("plan")], [user("write")]], "ab", id="pipeline"),
        pytest.param("ab", [[user(0), model("example"), user(1)]], "a", id="few-shot"),
        pytest.param(
            "abc",
            [[user(1)], [user(1), model("a"), user(2)], [user(1), model("b"), user(3)]],
            "abc",
            id="shortened",
        ),
        pytest.param(
            [TOOL, "b"],
            [[user(1)], [user(2)], [user(1), TOOL], [user(2), TOOL], [user(3)]],
            [TOOL, TOOL, "b", "b", TOOL],
            id="interleaved",
        ),
    ],
)
def test_the_model_answers_by_where_the_conversation_stands(replies, requests, answers):
    run = gauntlet().replay(lambda world: list(map(world.model, requests)), Script(*replies))
    assert run.result == list(answers)


def test_a_fallback_takes_over_at_the_same_turn():
    def agent(world):
        messages = [*HELLO, world.model(HELLO)]
        with suppress(Overloaded):
            return world.model(messages)
        return world.models["backup"](messages)

    run = gauntlet(models={"backup": CHARGE}).replay(agent, Script(TOOL, Overloaded(), "ok"))
    assert run.result == "Done"


def test_broken_arguments_are_a_fault_that_does_not_use_up_the_turn():
    def agent(world, repairs=True):
        messages = list(HELLO)
        for _ in range(5):
            if not isinstance(reply := world.model(messages), ToolCall):
                return reply
            if not (repairs and isinstance(reply.arguments, str)):
                world.effect(**reply.arguments)
            messages = [*messages, reply]
        return None

    options = {"replies": CHARGE, "faults": [ToolCall("charge", '{"ord')], "effect_faults": []}
    assert broken(agent, **options) == []
    assert broken(lambda world: agent(world, repairs=False), **options) == ["finishes"]


def test_named_models_and_effects_get_faults_and_can_be_replayed():
    def agent(world):
        plan = retry(world.models["planner"])
        retry(lambda: world.effects["charge"](plan, idempotency_key="once"))
        retry(lambda: world.effects["email"](plan))
        return world.models["writer"]()

    named = gauntlet(models={"planner": ["plan"], "writer": ["text"]}, schedules=0)
    with pytest.raises(GauntletFailure) as caught:
        named.run(agent)
    names = {name: getattr(pytest_agentlab, name) for name in pytest_agentlab.__all__}
    found = {}
    for each in caught.value.breaks:
        pasted = {}
        exec(str(each.schedule), {**names, "script": Script}, pasted)
        found[each.promise] = [*pasted.get("models", ()), *pasted.get("effects", ())]
        with pytest.raises(GauntletFailure, match=each.promise):
            named.replay(agent, **pasted)
    assert found == {"finishes": ["writer"], "each_effect_once": ["email"]}


def test_an_excuse_covers_one_fault_and_one_promise():
    def stubborn(world):
        for _ in range(2):
            with suppress(Exception):
                return world.model()
            time.sleep(1)
        return world.model()

    quota, credit = QuotaExhausted(), QuotaExhausted(form="credit")
    hopeless = "never_retries_hopeless"
    assert broken(stubborn, faults=[quota, credit], excuse=[(QuotaExhausted, hopeless)]) == []
    assert broken(stubborn, faults=[quota, credit], excuse=[(quota, hopeless)]) == [hopeless]
    assert broken(stubborn, faults=[quota], excuse=[(quota, "backs_off")]) == [hopeless]


def test_an_excused_class_does_not_cover_its_subclasses():
    excusing = gauntlet(excuse=[(ConnectionReset, "each_effect_once")])
    with pytest.raises(GauntletFailure, match="each_effect_once"):
        excusing.replay(lambda world: retry(world.effect), Script("ok"), Effect(ReplyLost, "ok"))


def test_an_unsupported_request_is_no_broken_promise():
    def agent(world):
        with suppress(openai.APIError):
            openai.OpenAI(http_client=HTTP).embeddings.create(model="m", input="Hello")
        return retry(ask)

    with pytest.raises(Unsupported, match="POST /v1/embeddings is unsupported"):
        gauntlet().run(agent)
    assert broken(agent, faults=[Overloaded], allow_unsupported=True) == []
