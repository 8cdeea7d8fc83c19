"""What a site needs from outside the course: Pyodide and the editor by npm, and wheels by pip."""

import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE

_PAGE = PACKAGE / "browser" / "page"
# These go with the version of Pyodide in the page's package.json.
_PYTHON, _PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
_WHEELS = (
    *("pytest", "pytest-asyncio", "hypothesis", "freezegun", "markdown-it-py", "polib", "chardet"),
    *("iniconfig", "mdurl", "packaging", "pluggy", "pygments", "python-dateutil", "six"),
    "sortedcontainers",
)
_LEXERS = ("__init__.py", "_mapping.py", "python.py", "diff.py")  # of hundreds, those of pytest


def require_tools() -> None:
    if not (shutil.which("npm") and shutil.which("node")):
        raise InputError("a site needs npm, which is not on the PATH; it comes with Node.js")
    if subprocess.run([sys.executable, "-m", "pip", "-V"], capture_output=True).returncode:
        raise InputError("a site needs pip in this environment; run `python -m ensurepip`")


def scripts(folder: Path) -> dict[str, bytes]:
    """The page's scripts, each with all that it imports, and Pyodide's files. `folder` is new."""
    shutil.copytree(_PAGE, folder)
    npm = str(shutil.which("npm"))
    _run(folder, "npm", npm, "install", "--ignore-scripts", "--no-audit", "--no-package-lock")
    esbuild = [npm, "exec", "--no", "--", "esbuild", "--bundle", "--minify", "--outdir=built"]
    _run(folder, "esbuild", *esbuild, "lab.js", "course.js", "site.css")
    _run(
        folder,
        "esbuild",
        *esbuild,
        "python.js",
        "--format=esm",
        "--external:node:*",
        "--external:ws",
    )
    modules = folder / "node_modules"
    pyodide = [modules / "pyodide" / name for name in ("pyodide.asm.wasm", "python_stdlib.zip")]
    files = {path.name: path.read_bytes() for path in (*folder.glob("built/*"), *pyodide)}
    return files | {"licences.txt": _licences(modules).encode()}


def libraries(folder: Path, requirements: list[str]) -> dict[str, bytes]:
    """The files of the grader's libraries, in the versions that grade here, and of the course's."""
    pins = [f"{name}=={metadata.version(name)}" for name in _WHEELS]
    pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", "--no-compile"]
    target = ["--only-binary=:all:", f"--platform={_PLATFORM}", f"--python-version={_PYTHON}"]
    _run(folder.parent, "pip", *pip, *target, f"--target={folder}", *pins, *requirements)
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and _is_needed(path.relative_to(folder))
    }


def _is_needed(path: Path) -> bool:
    """Scripts would hold the instructor's paths, and Hypothesis's fuzzer is large."""
    if path.parent.as_posix() == "pygments/lexers":
        return path.name in _LEXERS
    return path.parts[0] != "bin" and "hypofuzz" not in path.parts


def _licences(modules: Path) -> str:
    texts = [
        "Pyodide is under the Mozilla Public License 2.0; its source is at "
        "https://github.com/pyodide/pyodide. Python is under the PSF License. "
        "The licences of the Python libraries are beside them in course.tar."
    ]
    for path in sorted([*modules.glob("*/LICENSE*"), *modules.glob("@*/*/LICENSE*")]):
        texts.append(f"{path.parent.relative_to(modules).as_posix()}\n\n{path.read_text('utf-8')}")
    return "\n\n".join(texts)


def _run(folder: Path, name: str, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "error" in line.lower()]
        cause = " ".join(errors[-1:] if name == "pip" else errors[:2]) or done.stderr.strip()[-200:]
        raise InputError(f"{name} could not get what the site needs: {' '.join(cause.split())}")
