"""One tool-calling agent in each library, written the ordinary way and with default settings.

Each function takes the tool and gives the agent, which is a function of no arguments. None of
them knows about the model server. benchmarks/libraries.py runs these agents too.
"""

import json

from pytest_agentlab import ModelServer, ToolCall

TASK = "Refund order 7."
REPLIES = [ToolCall("refund", {"order": 7}), "Refunded."]
USER = {"role": "user", "content": TASK}
REFUND = {
    "name": "refund",
    "description": "Refund an order.",
    "parameters": {
        "type": "object",
        "properties": {"order": {"type": "integer"}},
        "required": ["order"],
    },
}


def _chat_loop(complete, refund):
    """openai and litellm have no tool loop of their own, so this is the one from their guides."""
    messages = [USER]
    while True:
        tools = [{"type": "function", "function": REFUND}]
        reply = complete(model="gpt-5", messages=messages, tools=tools).choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply)
        for call in reply.tool_calls:
            result = refund(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def with_openai(refund):
    import openai

    client = openai.OpenAI()
    return lambda: _chat_loop(client.chat.completions.create, refund)


def with_anthropic(refund):
    import anthropic

    client, tools = anthropic.Anthropic(), [anthropic.beta_tool(refund)]

    def agent():
        runner = client.beta.messages.tool_runner(
            model="claude-sonnet-5", max_tokens=1024, messages=[USER], tools=tools
        )
        return runner.until_done().content[0].text

    return agent


def with_google_genai(refund):
    from google import genai

    client = genai.Client()

    def agent():
        chat = client.chats.create(model="gemini-2.5-flash", config={"tools": [refund]})
        return chat.send_message(TASK).text

    return agent


def with_openai_agents(refund):
    from agents import Agent, Runner, function_tool

    clerk = Agent(name="Clerk", tools=[function_tool(refund)])

    async def agent():
        return (await Runner.run(clerk, TASK)).final_output

    return agent


def with_pydantic_ai(refund):
    from pydantic_ai import Agent

    clerk = Agent("openai:gpt-5", tools=[refund])

    async def agent():
        return (await clerk.run(TASK)).output

    return agent


def with_langchain(refund):
    from langchain.agents import create_agent

    clerk = create_agent("openai:gpt-5", tools=[refund])
    return lambda: clerk.invoke({"messages": [USER]})["messages"][-1].text


def with_litellm(refund):
    import litellm

    return lambda: _chat_loop(litellm.completion, refund)


# By the name of the distribution.
AGENTS = {
    "openai": with_openai,
    "anthropic": with_anthropic,
    "google-genai": with_google_genai,
    "openai-agents": with_openai_agents,
    "pydantic-ai-slim": with_pydantic_ai,
    "langchain": with_langchain,
    "litellm": with_litellm,
}


class Clerk:
    """One library's agent as the gauntlet takes it: its tool calls the world's effect."""

    def __init__(self, library):
        def refund(order: int) -> str:
            """Refund an order."""
            return self.effect("refund", order)

        self.library, self.effect = library, None
        with ModelServer():  # The client is made once, and every later server has this address.
            self.work = AGENTS[library](refund)

    def __call__(self, world):
        self.effect = world.effect.sync
        return self.work()
