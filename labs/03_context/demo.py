"""Watch an agent meet three failures: without this lab's code, and then with yours.

Run it with `python labs/03_context/demo.py`. The waits are a hundredth of their usual length.
"""

import asyncio
import json
import traceback

from pytest_agentlab.learning.demos import YourCode

YOURS = YourCode(__file__)
WINDOW = 100_000  # characters that the model accepts
TASK = "Find out why the build fails."


class Model:
    """Reads three long logs, is busy for a moment, and then runs out of output tokens."""

    def __init__(self, reply):
        self.reply = reply
        self.steps = [self.read(1), self.read(2), self.read(3), "busy", "busy"]
        self.steps += [self.say("It is safe to delete the", "max_tokens")]
        self.steps += [self.say(" stale lock file, and nothing else.", "end_turn")]

    def say(self, text, stop_reason):
        return self.reply([{"type": "text", "text": text}], stop_reason)

    def read(self, n):
        call = {"type": "tool_use", "id": f"call_{n}", "name": "read_log", "input": {"part": n}}
        return self.reply([call], "tool_use")

    async def __call__(self, messages):
        size = len(json.dumps(messages))
        step = "long" if size > WINDOW else self.steps.pop(0)
        errors = {"long": "prompt is too long", "busy": "Too many tokens, please wait"}
        failed = isinstance(step, str)
        print(f"  sent {size:>7,} characters: {errors[step] if failed else 'ok'}")
        if failed:
            raise RuntimeError(errors[step])
        return step


async def run_tool(call):
    return {"type": "tool_result", "tool_use_id": call["id"], "content": "error " * 6000}


async def summarize(prompt):
    print(f"  summarised {len(prompt):,} characters")
    return "All three logs blame a stale lock file."


async def naive_agent(model):
    """Retry every error at once, and take any reply without a tool call for the answer."""
    messages, failures = [{"role": "user", "content": TASK}], 0
    while failures < 3:
        try:
            content = await model(messages)
        except RuntimeError:
            failures += 1
            continue
        if content[0]["type"] == "text":
            return f"Answer: {content[0]['text']}"
        messages.append({"role": "assistant", "content": content})
        messages.append({"role": "user", "content": [await run_tool(content[0])]})
    return "Gave up."


async def your_agent(context):
    def delay(attempt):
        seconds = context.backoff_delay(attempt)
        print(f"  waited {seconds:.1f} s")
        return seconds / 100

    run = await context.agent_loop(TASK, Model(context.Reply), run_tool, summarize, delay=delay)
    return f"Gave up: {run.reason}" if run.gave_up else f"Answer: {run.answer}"


def main():
    print("An agent that answers every failure with a retry:\n")
    model = Model(lambda content, stop_reason: content)
    print(" ", asyncio.run(naive_agent(model)))
    print("\nThe same prompt was just as long each time. Start it again, with an empty context:\n")
    print(" ", asyncio.run(naive_agent(model)))
    print("\nIt hit a busy server again without a pause, and took half a sentence for the answer.")
    print(f"\nThe same failures, with your {YOURS.name}:\n")
    try:
        run = your_agent(YOURS.load())
        print(" ", asyncio.run(asyncio.wait_for(run, timeout=5)))
    except NotImplementedError as error:
        name = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"{name} is still to do. Write the five tasks, then run this again.")
    except TimeoutError:
        print("Still running after 5 s. `pytest labs/03_context` will say why.")
    except Exception as error:
        print(f"{YOURS.name} failed with {type(error).__name__}: {error}")
        print("`pytest labs/03_context` will say where.")


if __name__ == "__main__":
    main()
