"""A course on disk: its labs, and each lab's stub, handout and files of checks."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.markdown import headings

MANIFEST = "lab.json"
HANDOUT = "README.md"
IMPORT = re.compile(r"\b(?:from +[\w.]+ +)?import +\w[\w., ]*")
ENGLISH = "en"
LANGUAGE = r"[a-z]{2,3}(?:[_-][A-Za-z0-9]{2,8})*"
LANGUAGE_FILE = "language.toml"  # in labs/
# The last line of a translation has a digest of the text that it was made from.
TRANSLATED_FROM = r"\n*<!-- Translated from README\.md: (\w*) -->"
_TRANSLATION = rf"README\.({LANGUAGE})\.md|messages\.({LANGUAGE})\.po"
_IMPORTED = re.compile(
    r"from[ \t]+\.?(\w+)[\w.]*[ \t]+import\b|import[ \t]+(\w[\w., \t]*)|import_module\(['\"](\w+)"
)


def imported_names(source: str) -> set[str]:
    """The top-level modules that a text may import. It need not be valid Python."""
    lists = ("".join(groups) for groups in _IMPORTED.findall(source))
    return {name for text in lists for name in re.findall(r"(?:^|,)\s*(\w+)", text)}


def translation_into(name: str) -> str | None:
    """The language of a file such as `README.zh.md` or `messages.zh.po`."""
    found = re.fullmatch(_TRANSLATION, name)
    return found and (found[1] or found[2])


def language_of(course: Path, key: str = "language") -> str:
    """The language that a course is in. A translated copy has the key `translated_from` too."""
    path = course / "labs" / LANGUAGE_FILE
    if not path.exists():
        return ENGLISH
    import tomllib

    try:
        settings = tomllib.loads(read_text(path))
        language: str = settings.get(key, settings["language"])
        if re.fullmatch(LANGUAGE, language):
            return language
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(f'{path} must name a language, as in: language = "zh"')


@dataclass(frozen=True)
class Manifest:
    """What `agentlab build` records, so that a worked lab still knows how it was handed out."""

    answer: str
    stub: str
    hidden_points: int = 0
    modules: dict[str, str] = field(default_factory=dict)  # the stubs of further files to edit

    def dumps(self) -> str:
        data = {"schema": 1, **vars(self), "stub": self.stub.split("\n")}
        data["modules"] = {name: stub.split("\n") for name, stub in self.modules.items()}
        if not self.modules:
            del data["modules"]
        return json.dumps(data, indent=1, ensure_ascii=False) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        try:
            data = json.loads(read_text(path))
            if data["schema"] != 1:
                raise InputError(f"{path} was written by a newer pytest-agentlab; upgrade it")
            modules = {name: "\n".join(stub) for name, stub in data.get("modules", {}).items()}
            return cls(data["answer"], "\n".join(data["stub"]), int(data["hidden_points"]), modules)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path} is damaged ({error}); restore it, or run `agentlab build`"
            ) from None


@dataclass(frozen=True)
class Lab:
    """One folder under `labs/`. Its files are read once: make a new `Lab` to see changes."""

    folder: Path
    language: str = ""  # of the handout to read, if the lab has that translation

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def course(self) -> Path:
        return self.folder.parent.parent

    @property
    def solution_folder(self) -> Path:
        return self.course / "solutions" / self.id

    @property
    def answer_path(self) -> Path:
        return self.folder / self.answer_name

    @property
    def solution_path(self) -> Path:
        return self.solution_folder / self.answer_name

    @property
    def notebook_path(self) -> Path:
        return self.course / "notebooks" / f"{self.id}.ipynb"

    @property
    def check_files(self) -> list[Path]:
        return sorted(self.folder.glob("test_*.py"))

    @property
    def hidden_check_files(self) -> list[Path]:
        return sorted(self.solution_folder.glob("test_*.py"))

    @cached_property
    def manifest(self) -> Manifest | None:
        """None until the lab has been built."""
        path = self.folder / MANIFEST
        return Manifest.read(path) if path.exists() else None

    @property
    def built(self) -> Manifest:
        """The manifest, for work that cannot do without one."""
        if self.manifest is None:
            raise InputError(f"{self.id} has not been built; run `agentlab build {self.id}`")
        return self.manifest

    @property
    def stub(self) -> str:
        """The answer's file as it was handed out; empty until the lab has been built."""
        return self.manifest.stub if self.manifest else ""

    @property
    def module_stubs(self) -> dict[str, str]:
        """The further files that the learner edits, by name, as they were handed out."""
        return self.manifest.modules if self.manifest else {}

    @cached_property
    def answer_name(self) -> str:
        """The file that the learner edits: `retry.py`, beside `test_retry.py`."""
        if self.manifest:
            return self.manifest.answer
        named = [path.name.removeprefix("test_") for path in self.check_files]
        for folder in (self.solution_folder, self.folder):
            found = [
                path.name
                for path in sorted(folder.glob("*.py"))
                if not path.name.startswith(("test_", "conftest.", "demo.", "_", "."))
            ]
            found = [name for name in found if name in named] or found
            if len(found) > 1:  # of several files to edit, the answer imports the others
                imported = imported_names("\n".join(read_text(folder / name) for name in found))
                found = [name for name in found if name.removesuffix(".py") not in imported]
            if len(found) == 1:
                return found[0]
        raise InputError(
            f"{self.folder}: cannot tell which file is the answer; "
            "the checks for NAME.py belong in test_NAME.py"
        )

    @property
    def original(self) -> "Lab":
        """The lab with the handout that its author wrote. Results take their title from that."""
        return Lab(self.folder, language_of(self.course, "translated_from"))

    @property
    def handout_path(self) -> Path:
        translation = self.folder / f"README.{self.language}.md"
        return translation if self.language and translation.exists() else self.folder / HANDOUT

    @cached_property
    def handout(self) -> str:
        """A translation reads as it does in a copy in its language, where it is the README.md."""
        path = self.handout_path
        text = read_text(path) if path.exists() else ""
        if path.name == HANDOUT:
            return text
        text = text.replace(f"]({HANDOUT}", f"](README.{language_of(self.course)}.md")
        return re.sub(TRANSLATED_FROM, "", text).replace(path.name, HANDOUT)

    @property
    def title(self) -> str:
        """The handout's first heading."""
        return next((each.text for each in headings(self.handout) if each.level == 1), self.id)

    def section(self, task: str) -> str | None:
        """The handout from the heading that names `task` to the next one of its rank."""
        found, name = headings(self.handout), re.escape(task)
        # A name in backticks wins over the same word in another heading's prose.
        for pattern in (rf"`(\w+\.)?{name}(\(.*\))?`", rf"(?<!\w){name}(?!\w)"):
            for index, heading in enumerate(found):
                if heading.level > 1 and re.search(pattern, heading.text):
                    ends = (h.start for h in found[index + 1 :] if h.level <= heading.level)
                    return self.handout[heading.start : next(ends, len(self.handout))]
        return None

    def place(self, task: str) -> tuple[int, int]:
        """A key that sorts tasks as the handout has them. One with no section comes last."""
        section = self.section(task) or ""
        start = self.handout.index(section) if section else len(self.handout)
        return start + len(section), start  # a part comes before the whole that holds it

    def hints(self, task: str) -> list[str]:
        """The hints folded in the task's section, from the gentlest on."""
        return self.hints_in(self.section(task) or "")

    def hints_in(self, text: str) -> list[str]:
        """In a language that has no word here, a hint's summary is any word and a number."""
        word = r"Hint\b|提示"
        if (self.language or language_of(self.course)) not in (ENGLISH, "zh"):
            word += r"|[^\W\d]+ ?\d\s*(?=</summary>)"
        fold = rf"<details>\s*<summary>\s*(?:{word}).*?</summary>(.*?)</details>"
        return [hint.strip() for hint in re.findall(fold, text, re.DOTALL)]


def find_course(start: Path) -> Path:
    """The folder that holds `labs/`: `start`, or the nearest one above it."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / "labs").is_dir():
            return folder
    raise InputError(f"no labs/ folder in {start} or above it; run this in a course's folder")


def find_labs(course: Path) -> list[Lab]:
    labs = (Lab(folder) for folder in sorted((course / "labs").iterdir()) if folder.is_dir())
    return [lab for lab in labs if lab.check_files]


def find_lab(course: Path, name: str) -> Lab:
    """The lab that `name` means: `01_retry`, `labs/01_retry/`, `retry`, `01` or `1`."""
    labs, name = find_labs(course), Path(name).name

    def nicknames(lab: Lab) -> set[str]:
        number, _, subject = lab.id.partition("_")
        return {number, number.lstrip("0"), subject} - {""} if number.isdigit() else set()

    found = [lab for lab in labs if lab.id == name] or [
        lab for lab in labs if name in nicknames(lab)
    ]
    if len(found) != 1:
        known = ", ".join(lab.id for lab in labs) or "none"
        raise InputError(f"no single lab is called {name!r}; this course has: {known}")
    return found[0]
