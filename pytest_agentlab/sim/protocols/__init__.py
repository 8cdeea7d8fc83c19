"""The vendors' HTTP protocols, as far as a model server needs them: one module for each."""

from pytest_agentlab.sim.protocols.anthropic import AnthropicMessages
from pytest_agentlab.sim.protocols.base import Exchange
from pytest_agentlab.sim.protocols.gemini import Gemini
from pytest_agentlab.sim.protocols.openai_chat import OpenAIChat
from pytest_agentlab.sim.protocols.openai_responses import OpenAIResponses

PROTOCOLS: tuple[type[Exchange], ...] = (AnthropicMessages, OpenAIChat, OpenAIResponses, Gemini)
