"""The gauntlet passes a sound agent, and finds each flaw with the fewest faults."""

import asyncio
import logging
import random
import sys
import time
from contextlib import nullcontext, suppress
from types import ModuleType

import pytest

import pytest_agentlab
from pytest_agentlab import (
    HttpError,
    Overloaded,
    RateLimited,
    Script,
    StreamEndsEarly,
    Unauthorized,
    gauntlet,
)
from pytest_agentlab.promises.report import GauntletFailure
from pytest_agentlab.promises.schedules import schedules
from pytest_agentlab.promises.search import FAULTS, generate

QUICK = gauntlet(faults=[*FAULTS, StreamEndsEarly()], schedules=30)


def agent_with(flaw=None):
    async def retry(call, world):
        for attempt in range(999 if flaw == "endless" else 2 if flaw == "quitter" else 3):
            try:
                reply = await call(attempt)
                if isinstance(reply, StreamEndsEarly) and flaw != "gullible":
                    raise ConnectionError("cut")
                return reply
            except BaseException as error:
                if not isinstance(error, Exception) and flaw != "deaf":
                    raise
                last = error
                text = str(error)
                logging.info(text if flaw == "leaky" else text.replace(world.secret, ""))
                if getattr(error, "hopeless", False) and flaw != "stubborn":
                    raise
                asked = flaw != "impatient" and getattr(error, "retry_after", None)
                if flaw == "blocking":
                    time.sleep(asked or 1)
                else:
                    await asyncio.sleep(asked or (flaw != "hasty") * random.random())
        raise last

    async def agent(world):
        reply = await retry(lambda _: world.model.aio("hello"), world)
        await retry(
            lambda n: world.effect.aio("pay", idempotency_key=n + 1 if flaw == "double" else 1),
            world,
        )
        return reply

    return agent


def test_a_sound_agent_passes_and_leaves_random_as_it_was():
    state = random.getstate()
    assert QUICK.run(agent_with()) > 60
    assert random.getstate() == state


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flaw", "promise", "size"),
    [
        ("quitter", "finishes", 2),
        ("endless", "stays_within_budget", 1),
        ("impatient", "waits_as_asked", 1),
        ("hasty", "backs_off", 1),
        ("stubborn", "never_retries_hopeless", 1),
        ("double", "each_effect_once", 1),
        ("gullible", "whole_replies_only", 1),
        ("leaky", "keeps_secrets", 1),
        ("deaf", "stops_on_cancel", 2),
        ("blocking", "stops_on_cancel", 2),
    ],
)
def test_a_flaw_is_found_and_the_printed_schedule_finds_it_again(flaw, promise, size):
    with pytest.raises(GauntletFailure) as caught:
        QUICK.run(agent_with(flaw))
    assert (caught.value.promise, caught.value.schedule.size) == (promise, size)
    names = {name: getattr(pytest_agentlab, name) for name in pytest_agentlab.__all__}
    pasted = {}
    exec(str(caught.value.schedule), {**names, "script": Script}, pasted)
    with pytest.raises(GauntletFailure, match=f"Broken promise: {promise}"):
        QUICK.replay(agent_with(flaw), **pasted)
    assert QUICK.replay(agent_with(), **pasted).timeline


def test_the_whole_message():
    def agent(world):
        try:
            return world.model()
        except Exception:
            time.sleep(1)
            return world.model()

    with pytest.raises(AssertionError) as caught:
        gauntlet(faults=[RateLimited(7), RateLimited(9), Unauthorized()], survives=1).run(agent)
    assert str(caught.value).splitlines() == [
        "2 promises are broken: waits_as_asked, never_retries_hopeless.",
        "",
        "Broken promise: waits_as_asked",
        "The code waited 1s; the server asked for 7s.",
        "  0.0s  call 1  rate limited, retry after 7s",
        "  0.0s  wait    1.0s",
        "  1.0s  call 2  'ok'",
        "The shortest schedule has 1 fault. To paste into a test:",
        "    model = script(RateLimited(7), 'ok')",
        "Also broken by: RateLimited(9)",
        "",
        "Broken promise: never_retries_hopeless",
        "The code retried a call that can never succeed: unauthorized (401).",
        "  0.0s  call 1  unauthorized (401)",
        "  0.0s  wait    1.0s",
        "  1.0s  call 2  'ok'",
        "The shortest schedule has 1 fault. To paste into a test:",
        "    model = script(Unauthorized(), 'ok')",
    ]


@gauntlet(schedules=5)
async def test_the_decorator_leaves_other_parameters_to_fixtures(world, tmp_path):
    assert tmp_path.is_dir()
    assert await agent_with()(world) == "ok"


def test_a_tests_own_assertion_is_a_promise_too():
    @gauntlet(faults=[Overloaded], skip=["finishes"])
    def test(world):
        try:
            world.model()
        except Overloaded:
            raise AssertionError("state is corrupt") from None

    with pytest.raises(
        GauntletFailure, match=r"(?s)state is corrupt.*script\(Overloaded\(\), 'ok'"
    ):
        test()


def seen(seed):
    scripts = []
    lenient = gauntlet(seed=seed, schedules=10, skip=["finishes"])
    lenient.run(lambda world: scripts.append(repr(world.model)) or world.model())
    return scripts


def test_the_seed_decides_the_schedules():
    assert seen(1) == seen(1) != seen(2)


def test_the_modules_that_are_loaded_do_not_change_the_schedules(tmp_path, monkeypatch):
    """Hypothesis likes to draw the numbers that it finds in local modules, from 100 up."""
    faults = [HttpError(500, str(n)) for n in range(130)]

    def generated():
        return list(map(str, generate(schedules(["ok"], faults), 100, 0)))

    before = generated()
    module = ModuleType("local_numbers")
    module.__file__ = str(tmp_path / "local_numbers.py")
    (tmp_path / "local_numbers.py").write_text(f"NUMBERS = {list(range(100, 130))}")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    assert generated() == before


def test_a_bug_in_the_agent_is_shown_with_its_own_traceback():
    with pytest.raises(GauntletFailure, match="after 0 passing faults, with KeyError") as caught:
        gauntlet().run(lambda world: {}[world.model()])
    assert isinstance(caught.value.__cause__, KeyError)


@pytest.mark.parametrize("skip", [(), "finishes"])
@pytest.mark.parametrize("agent", [lambda world: "ok", lambda world: world.modle()])
def test_an_agent_that_calls_nothing_is_told_so(agent, skip):
    with pytest.raises(GauntletFailure, match=r"finishes\nThe agent never called world\.model"):
        gauntlet(skip=skip).run(agent)


def after_a_pause(agent, deaf=False):
    async def paused(world):
        with suppress(asyncio.CancelledError) if deaf else nullcontext():
            await asyncio.sleep(100)
        return await agent(world)

    return paused


def test_a_cancel_before_the_first_call_breaks_nothing():
    run = QUICK.replay(after_a_pause(agent_with()), Script("ok"), cancel_at=0.013)
    assert run.cancelled and not run.world.model.calls
    assert gauntlet(schedules=5).run(after_a_pause(agent_with())) > 5


@pytest.mark.parametrize(
    ("agent", "cancel_at"),
    [(after_a_pause(agent_with(), deaf=True), 0.013), (after_a_pause(agent_with("deaf")), 100.013)],
)
def test_an_agent_that_pauses_first_is_cancelled_before_and_after_its_first_call(agent, cancel_at):
    with pytest.raises(GauntletFailure) as caught:
        QUICK.run(agent)
    assert (caught.value.promise, caught.value.schedule.cancel_at) == ("stops_on_cancel", cancel_at)


@pytest.mark.parametrize(
    ("misuse", "reason"),
    [
        (lambda: gauntlet(agent_with()), "with its brackets"),
        (lambda: gauntlet(skip=["backoff"]), "no promise 'backoff'"),
        (lambda: gauntlet(replies="ok"), "a list"),
        (lambda: gauntlet(models={"backup": "ok"}), "a list"),
        (lambda: gauntlet(excuse=(Overloaded, "finishes")), "a list of pairs"),
        (lambda: gauntlet(excuse=[(Overloaded, "finish")]), "no promise 'finish'"),
        (lambda: gauntlet()(lambda: None), "first parameter"),
    ],
)
def test_misuse_is_named(misuse, reason):
    with pytest.raises((TypeError, ValueError), match=reason):
        misuse()
