"""The grader's own messages: all that a catalogue for a new language has to translate."""

import ast
import re
from collections.abc import Iterator
from functools import cache

import jinja2
from jinja2 import nodes

from pytest_agentlab.authoring.files import PROSE, TEMPLATES, passages
from pytest_agentlab.authoring.messages import parsed, strings, text_of
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.language import FIELD

# These modules word their results in English, which is how they are stored. They call no `_`, so
# each of their sentences is a message, and is recognised as it is shown.
_UNMARKED = (
    "answers/answer.py",
    "answers/finding.py",
    "answers/notebooks.py",
    "answers/own_files.py",
    "answers/syntax.py",
    "browser/worker.py",
    "classroom/finder.py",
    "grading/checks.py",
    "grading/explain.py",
    "grading/loader.py",
    "grading/pictures.py",
    "grading/runner.py",
    "grading/verdicts.py",
    "learning/update/code.py",
    "learning/update/notebooks.py",
    "learning/update/plan.py",
    "processes/lost.py",
    "processes/supervisor.py",
    "processes/watcher.py",
    "processes/worker.py",
    "session.py",
)


@cache
def grader_messages() -> dict[str, str]:
    """Each message, with its plural if it has one."""
    found = dict(_marked())
    for name in PROSE:
        found |= dict.fromkeys(passages(read_text(TEMPLATES / f"{name}.txt")), "")
    for name in _UNMARKED:
        lines = (line for text in strings(parsed(PACKAGE / name)) for line in text.split("\n"))
        found |= {line: "" for line in lines if _is_sentence(line) and line not in found}
    return found


def _marked() -> Iterator[tuple[str, str]]:
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(parsed(path)) if "basics.language" in read_text(path) else ():
            match node:
                case ast.Call(func=ast.Name("_" | "N_"), args=[ast.Constant(str(message))]):
                    yield message, ""
                case ast.Call(func=ast.Name("ngettext"), args=[one, many, _]):
                    yield text_of(one) or "", text_of(many) or ""
    for path in sorted(PACKAGE.glob("*/templates/*.html")):
        template = jinja2.Environment().parse(read_text(path))
        for call in template.find_all(nodes.Call):
            if isinstance(call.node, nodes.Name) and call.node.name in ("_", "ngettext"):
                texts = [each.value for each in call.args if isinstance(each, nodes.Const)]
                yield texts[0], "".join(texts[1:])


def _is_sentence(line: str) -> bool:
    """Three plain words or more, or two after a field. Code and patterns are left out."""
    words = re.findall(r"(?<![^ ])[A-Za-z'-]+[,.;:]?(?![^ ])", FIELD.sub("", line))
    is_code = re.search(r"[\\|]|^ |globals\(\)", line)
    return len(words) + line.startswith("{") >= 3 and not is_code
