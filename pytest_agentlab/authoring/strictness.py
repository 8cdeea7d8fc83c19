"""Whether a lab asks for a strict audit, in which advice counts as a gap."""

import tomllib

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError

SETTINGS = "audit.toml"


def is_strict(lab: Lab) -> bool:
    path = lab.solution_folder / SETTINGS
    if not path.exists():
        return False
    try:
        settings = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    strict = settings.pop("strict", False)
    if settings or not isinstance(strict, bool):
        raise InputError(f"{path}: the only setting is `strict = true` or `strict = false`")
    return strict
