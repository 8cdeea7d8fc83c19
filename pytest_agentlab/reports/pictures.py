"""A lab's pictures: marking them, and finding them in its `pictures.py` without running it."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError

FILE = "pictures.py"
_F = TypeVar("_F", bound=Callable[..., object])


def picture(task: str, *also_needs: str) -> Callable[[_F], _F]:
    """Mark a function `(lab, clock) -> chart` as a picture that follows `task` in the notebook."""
    return lambda function: function


@dataclass(frozen=True)
class Picture:
    name: str
    tasks: list[str]  # the one it follows, then others that it calls
    caption: str


class NoPicture(Exception):
    """The answer did not let the picture be drawn. The message is for the learner."""


def find_pictures(lab: Lab) -> list[Picture]:
    """Read from the source, so that nothing is imported to build a notebook."""
    path, found = lab.folder / FILE, []
    try:
        for node in ast.parse(read_text(path) if path.exists() else "").body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                for mark in node.decorator_list:
                    if isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("picture"):
                        first, *others = map(ast.literal_eval, mark.args)
                        caption = ast.get_docstring(node) or ""
                        found.append(Picture(node.name, [first, *others], caption))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
    except ValueError:
        raise InputError(f'{path}: write the names of tasks out, as in @picture("task")') from None
    return found
