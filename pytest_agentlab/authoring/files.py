"""Reading templates, and writing files without harming any that are there."""

from pathlib import Path
from string import Template

from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import _
from pytest_agentlab.basics.markdown import blocks

TEMPLATES = Path(__file__).parent / "templates"
PROSE = ("readme.md", "tour.md")  # the templates that learners read, and so are translated


def template(name: str, **words: str) -> bytes:
    if name in PROSE:  # a translator's own `$` stays as it is
        return Template(prose(name)).safe_substitute(words).encode()
    return Template(read_text(TEMPLATES / f"{name}.txt")).substitute(words).encode()


def passages(markdown: str) -> list[str]:
    """The headings, paragraphs and tables, each of which is a message to translate."""
    found = [each for each in blocks(markdown) if each.kind != "fence" and not each.nested]
    return [markdown[each.start : each.end].strip() for each in found]


def prose(name: str) -> str:
    """A Markdown template, in the language that is being spoken."""
    rest, done = read_text(TEMPLATES / f"{name}.txt"), ""
    for passage in passages(rest):
        before, rest = rest.split(passage, 1)
        done += before + _(passage)
    return done + rest


def write_new(folder: Path, files: dict[str, bytes]) -> None:
    """Write all of `files` under `folder`, or none if something else is in the place of one."""
    for name, data in files.items():
        path = folder / name
        blockers = [above for above in path.parents if above.exists() and not above.is_dir()]
        if path.is_symlink() or path.is_dir() or (path.exists() and path.read_bytes() != data):
            blockers.append(path)
        if blockers:
            raise InputError(
                f"{blockers[0]} already exists, so nothing was written; choose an empty folder"
            )
    for name, data in files.items():
        path = folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            if data.startswith(b"#!"):
                path.chmod(0o755)
