"""Watch two agents refund an order on a bad day: the naive one, and then yours.

Run it with `python labs/07_capstone/demo.py`. Add `anthropic` or `openai` to go through that
real SDK, to a model server on this machine. Either way it needs no key and no network.
"""

import asyncio
import importlib
import sys
from textwrap import indent

import sdk_adapters

from pytest_agentlab import (
    Clock,
    Effect,
    HttpError,
    ModelServer,
    RateLimited,
    Reply,
    ReplyLost,
    Script,
    Stop,
    StreamEndsEarly,
    ToolCall,
)
from pytest_agentlab.learning.demos import YourCode

YOURS = YourCode(__file__)
KEY = "sk-" + "demo" * 6
BAD_DAY = [
    RateLimited(retry_after=20),
    Reply("", (ToolCall("refund", {"order": 7}, "t1"),)),
    HttpError(502, {"error": {"message": f"key {KEY}"}}),
    StreamEndsEarly("Order 7 could not"),
    Reply("Order 7 could not be delivered, so I have refunded it."),
]


async def refund(agent, limits, log, vendor):
    script, tools = Script(*BAD_DAY, name="model"), Effect(ReplyLost(), "refunded", repeat=True)

    async def run_tool(name, arguments, idempotency_key=None):
        return await tools.aio(name, arguments, idempotency_key=idempotency_key)

    if vendor is None:
        return await agent("Refund order 7.", script.aio, run_tool, log, limits)
    sdk = importlib.import_module(vendor)
    make = sdk.AsyncAnthropic if vendor == "anthropic" else sdk.AsyncOpenAI
    adapt = getattr(sdk_adapters, f"{vendor}_model")
    direct = sdk.DefaultAsyncHttpxClient(trust_env=False)
    with ModelServer(script, allow_unused=True) as server:
        async with make(base_url=server.url, api_key=KEY, http_client=direct) as client:
            model = adapt(client, model="demo", max_tokens=100)
            return await agent("Refund order 7.", model, run_tool, log, limits)


def show(agent, limits, vendor):
    lines = []
    with Clock() as clock:
        try:
            outcome = asyncio.run(refund(agent, limits, lines.append, vendor))
        finally:
            print(indent(str(clock.timeline.without(KEY)), "  "), end="\n" * bool(clock.timeline))
    for line in lines:
        print("  log:", line if len(str(line)) < 73 else f"{str(line)[:69]}...")
    print(f"  answer: {outcome.text!r}" if outcome.done else f"  stopped: {outcome.reason}")


def main(vendor=None, *others):
    if others or vendor not in (None, "anthropic", "openai"):
        sys.exit("Usage: python labs/07_capstone/demo.py [anthropic | openai]")
    try:
        importlib.import_module(vendor or "sys")
    except ImportError:
        sys.exit(f"This needs the real SDK: pip install {vendor}")
    try:
        lab = YOURS.load()
        print("The naive agent:\n")
        show(lab.naive_agent, lab.Limits(), vendor)
        print("\nIt ignored the server's wait, refunded the order twice, logged its key,")
        print("and gave half a sentence as its answer.\n\nThe same day, with your run_agent:\n")
        show(lab.run_agent, lab.Limits(), vendor)
    except NotImplementedError:
        print("run_agent is still to do. Write it, then run this again.")
    except (Exception, Stop) as error:
        print(f"{YOURS.name} failed with {type(error).__name__}: {error}")
        print("`pytest labs/07_capstone` will say where.")


if __name__ == "__main__":
    main(*sys.argv[1:])
