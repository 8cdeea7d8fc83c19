"""Points clients that are built the ordinary way at a model server, and hides the real keys."""

import os
import re
import socket
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from pytest_agentlab.sim.swaps import swapped

DUMMY_KEY = "sk-gauntlet-dummy-" + "0" * 10

# The variables that the SDKs, LangChain and litellm read, with what each adds to the address.
_ADDRESSES = {
    "OPENAI_BASE_URL": "/v1",
    "OPENAI_API_BASE": "/v1",
    "ANTHROPIC_BASE_URL": "",
    "ANTHROPIC_API_BASE": "",
    "ANTHROPIC_API_URL": "",
    "AZURE_OPENAI_ENDPOINT": "",
    "AZURE_API_BASE": "",
    "GOOGLE_GEMINI_BASE_URL": "",
    "GEMINI_API_BASE": "/v1beta",
    "DEEPSEEK_API_BASE": "/v1",
}
_KEYS = (
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "AZURE_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
)
_OFFLINE = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
}
_VENDORS = (
    "OPENAI|ANTHROPIC|CLAUDE|AZURE_OPENAI|AZURE_AI|GEMINI|GOOGLE_GENAI|GOOGLE_VERTEX|LITELLM"
    "|PYDANTIC_AI_GATEWAY|OPENROUTER|DEEPSEEK|DASHSCOPE|MOONSHOT|ZHIPUAI|ZAI|MINIMAX|ARK|GROQ"
    "|MISTRAL|COHERE|XAI|TOGETHER|TOGETHERAI|FIREWORKS|PERPLEXITY|CEREBRAS|SILICONFLOW"
)
_OTHER_KEY = re.compile(rf"({_VENDORS})_(\w+_)?KEY")
_OTHER_ADDRESS = re.compile(rf"({_VENDORS})_(\w+_)?(BASE_URL|API_BASE|API_URL|ENDPOINT)")
# These would sign a client in without a key, or send it elsewhere.
_REMOVED = re.compile(
    rf"({_VENDORS})_(\w+_)?(TOKEN|TOKEN_FILE|SECRET|PROFILE|PROXY|HEADERS)"
    r"|AZURE_AD_TOKEN|AWS_BEARER_TOKEN_BEDROCK|GOOGLE_GENAI_USE_(VERTEXAI|ENTERPRISE)"
)
_REAL_HOSTS = re.compile(
    r"api\.(openai|anthropic|deepseek|groq|cohere)\.com|api\.(mistral|x|moonshot)\.(ai|cn)"
    r"|.*\.(openai\.azure\.com|services\.ai\.azure\.com)|openrouter\.ai|open\.bigmodel\.cn"
    r"|(generativelanguage|.*aiplatform)\.googleapis\.com|bedrock-runtime\..*\.amazonaws\.com"
    r"|dashscope.*\.aliyuncs\.com"
)

_open: dict[str, Callable[[str], None]] = {}
"""The address of each open server, oldest first, with the way to report a problem to it."""
_undo = ExitStack()


def variables(url: str) -> dict[str, str | None]:
    """The changes to the environment that lead clients to `url`. None removes a variable."""
    changes: dict[str, str | None] = {}
    for name in os.environ:
        if _OTHER_KEY.fullmatch(name):
            changes[name] = DUMMY_KEY
        elif _OTHER_ADDRESS.fullmatch(name):
            changes[name] = url
        elif _REMOVED.fullmatch(name):
            changes[name] = None
    changes |= {name: url + path for name, path in _ADDRESSES.items()}
    changes |= dict.fromkeys(_KEYS, DUMMY_KEY) | _OFFLINE
    changes["OPENAI_API_VERSION"] = os.environ.get("OPENAI_API_VERSION", "2024-10-21")
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if direct != "*" and "127.0.0.1" not in direct.split(","):
        direct = f"{direct},127.0.0.1".lstrip(",")
    return changes | {"NO_PROXY": direct, "no_proxy": direct}


def apply(changes: dict[str, str | None]) -> None:
    for name, value in changes.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def add_server(url: str, report: Callable[[str], None]) -> None:
    _open[url] = report
    _point_at_the_newest()


def remove_server(url: str) -> None:
    del _open[url]
    _point_at_the_newest()


def _point_at_the_newest() -> None:
    _undo.close()
    for url, report in list(_open.items())[-1:]:
        changes = variables(url)
        _undo.callback(_restore, changes, {name: os.environ.get(name) for name in changes})
        apply(changes)
        _undo.enter_context(swapped(socket, "getaddrinfo", _guarded(socket.getaddrinfo, report)))


def _restore(changes: dict[str, str | None], earlier: dict[str, str | None]) -> None:
    """A variable that the test has changed since, as with `monkeypatch`, is the test's to undo."""
    apply({name: earlier[name] for name in changes if os.environ.get(name) == changes[name]})


def _guarded(look_up: Callable[..., Any], report: Callable[[str], None]) -> Callable[..., Any]:
    """A client that is older than the server still has the real address, and maybe a real key."""

    def getaddrinfo(host: str | bytes | None, *args: Any, **kwargs: Any) -> Any:
        name = host.decode() if isinstance(host, bytes) else host or ""
        if _open and _REAL_HOSTS.fullmatch(name.lower()):
            reason = (
                f"A client tried to reach {name}, and was stopped. If it is made on import, call"
                " pytest_agentlab.redirect_clients() at the top of conftest.py. If its address is"
                " in the code, give it the model server's url."
            )
            report(reason)
            raise socket.gaierror(socket.EAI_NONAME, reason)
        return look_up(host, *args, **kwargs)

    return getaddrinfo
