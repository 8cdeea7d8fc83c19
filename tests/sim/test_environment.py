"""Ordinary clients find the model server, and no real key or address is left in their reach."""

import os
import re
import socket
import subprocess
import sys

import pytest

from pytest_agentlab import ModelServer
from pytest_agentlab.sim import environment

SETTINGS = {
    "OPENAI_API_KEY": "real",
    "OPENAI_ADMIN_KEY": "real",
    "OPENAI_BASE_URL": "https://real.invalid",
    "ANTHROPIC_AUTH_TOKEN": "real",
    "ANTHROPIC_CUSTOM_HEADERS": "x-api-key: real",
    "DASHSCOPE_API_KEY": "real",
    "GROQ_API_BASE": "https://real.invalid",
    "MY_APP_KEY": "mine",
    "no_proxy": "mine.invalid",
}


def test_real_settings_are_hidden_and_then_put_back(monkeypatch):
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    with ModelServer() as server:
        assert [name for name in SETTINGS if "real" in os.environ.get(name, "")] == []
        assert os.environ["OPENAI_BASE_URL"] == f"{server.url}/v1"
        assert os.environ["MY_APP_KEY"] == "mine"
        assert os.environ["NO_PROXY"] == "mine.invalid,127.0.0.1"
    assert dict(os.environ) == before


def test_the_newest_server_is_found_in_whatever_order_they_close():
    before = dict(os.environ)
    first, second, third = ModelServer(), ModelServer(), ModelServer()
    for closed, found in [(first, third), (third, second)]:
        closed.close()
        assert os.environ["ANTHROPIC_BASE_URL"] == found.url
    second.close()
    assert dict(os.environ) == before


def test_a_client_that_is_kept_finds_the_next_server_too():
    with ModelServer() as first:
        pass
    with ModelServer() as second:
        assert second.url == first.url


def test_a_vendors_host_is_never_looked_up(monkeypatch):
    looked_up = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port: looked_up.append(host))
    monkeypatch.setattr(environment, "_REAL_HOSTS", re.compile(r"vendor\.invalid"))
    with pytest.raises(AssertionError, match="redirect_clients"), ModelServer():
        socket.getaddrinfo("other.invalid", 443)
        with pytest.raises(OSError, match="tried to reach vendor.invalid"):
            socket.getaddrinfo(b"vendor.invalid", 443)
    assert looked_up == ["other.invalid"]


@pytest.mark.slow
def test_a_client_made_on_import_works_in_every_test(tmp_path):
    files = {
        "conftest.py": "import pytest_agentlab\npytest_agentlab.redirect_clients()\n",
        "test_app.py": """
import openai, pytest
client = openai.OpenAI()
assert client.base_url.host == "127.0.0.1"

@pytest.mark.parametrize("text", "ab")
def test_it(model_server, text):
    model_server(text)
    assert client.responses.create(model="m", input="Hello").output_text == text
""",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-m", "pytest", "-q"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert output.splitlines()[-1].startswith("2 passed"), output
