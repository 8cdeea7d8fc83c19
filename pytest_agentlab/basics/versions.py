"""The installed versions that a grade depends on. Another Hypothesis draws other examples."""

import sys
from functools import cache
from importlib import metadata

VERSION = "0.2.0"
_LIBRARIES = (
    *("chardet", "freezegun", "hypothesis", "markdown-it-py"),
    *("psutil", "pytest", "pytest-asyncio"),
)


@cache
def library_versions() -> dict[str, str]:
    """What a learner's copy and an autograder pin."""
    return {name: metadata.version(name) for name in _LIBRARIES}


def versions() -> dict[str, str]:
    """What is stored with a grade."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"pytest-agentlab": VERSION, "python": python, **library_versions()}
