"""Reading templates, and writing files without harming any that are there."""

from pathlib import Path
from string import Template

from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError


def template(name: str, **words: str) -> bytes:
    text = read_text(Path(__file__).parent / "templates" / f"{name}.txt")
    return Template(text).substitute(words).encode()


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
