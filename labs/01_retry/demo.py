"""Watch an agent meet three failures: without this lab's code, and then with yours.

Run it with `python labs/01_retry/demo.py`. The waits are a hundredth of their usual length.
"""

import asyncio
import traceback

from pytest_agentlab.learning.demos import YourCode

YOURS = YourCode(__file__)
KEY = "sk-ant-api03-" + "demo" * 6
OUTAGES = {
    "write-docs": ["529 Overloaded", "429 rate limit exceeded"],
    "fix-tests": ["429 You exceeded your current quota"] * 99,
    "deploy": [f"401 unauthorized: {KEY}"] * 99,
}


def model(errors):
    """A model call that raises each of these errors in turn, and then works."""
    waiting = list(errors)

    async def call():
        if waiting:
            raise RuntimeError(waiting.pop(0))
        return "done"

    return call


async def naive_agent():
    """Retry everything, at once, and log whatever comes back."""
    for task, errors in OUTAGES.items():
        call = model(errors)
        for attempt in range(1, 5):
            try:
                await call()
            except RuntimeError as error:
                print(f"[{task}] attempt {attempt} failed: {error}")
            else:
                print(f"[{task}] attempt {attempt} succeeded")
                break


async def your_agent(retry):
    config = retry.RetryConfig(initial_delay=0.02, max_delay=0.32)
    for task, errors in OUTAGES.items():
        success, _, session = await retry.run_with_retry(model(errors), task, config)
        if not success:
            decision = retry.decide_recovery(session)
            print(f"[{task}] {decision.action.name}: {decision.reason}")


def main():
    print("An agent that retries everything:\n")
    asyncio.run(naive_agent())
    print("\nIt hit a busy server again without a pause, retried what could never work,")
    print("and wrote its API key to the log four times.")
    print(f"\nThe same failures, with your {YOURS.name}:\n")
    try:
        asyncio.run(asyncio.wait_for(your_agent(YOURS.load()), timeout=5))
    except NotImplementedError as error:
        name = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"{name} is still to do. Write the five tasks, then run this again.")
    except TimeoutError:
        print("Still retrying after 5 s. `pytest labs/01_retry` will say why.")
    except Exception as error:
        print(f"{YOURS.name} failed with {type(error).__name__}: {error}")
        print("`pytest labs/01_retry` will say where.")


if __name__ == "__main__":
    main()
