"""Run your qa_loop.py on real agents. This spends credit, and is untested against a real model.

Install claude-agent-sdk, set ANTHROPIC_API_KEY, and run `python labs/04_qa_loop/live.py`.
"""

import asyncio
import tempfile
from pathlib import Path

import qa_bugs
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

from pytest_agentlab.learning.demos import YourCode


def create_client(agent_type, project, tools, transport=None):
    print(f"starting a {agent_type}")
    # `tools` is all that the agent has. The SDK's `allowed_tools` would only skip asking.
    options = ClaudeAgentOptions(
        cwd=project, tools=list(tools), permission_mode="acceptEdits", max_turns=30
    )
    return ClaudeSDKClient(options, transport)


if __name__ == "__main__":
    run_qa_loop = YourCode(__file__).load().run_qa_loop
    folder = qa_bugs.new_project(Path(tempfile.mkdtemp(prefix="qa-loop-")))
    print(f"The agents work on a copy, in {folder}")
    print(asyncio.run(run_qa_loop(folder, create_client)))
