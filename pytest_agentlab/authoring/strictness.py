"""Whether a lab asks for a strict audit, in which advice counts as a gap."""

import tomllib

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import decode

SETTINGS = "audit.toml"


def is_strict(lab: Lab) -> bool:
    path = lab.solution_folder / SETTINGS
    if not path.exists():
        return False
    try:
        settings = tomllib.loads(decode(path.read_bytes()))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    strict = settings.pop("strict", False)
    if settings or not isinstance(strict, bool):
        raise InputError(f"{path}: the only setting is `strict = true` or `strict = false`")
    return strict
