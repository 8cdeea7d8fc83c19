"""The files that are generated from a lab's solution, and keeping them up to date."""

from dataclasses import dataclass, replace
from pathlib import Path

from pytest_agentlab.answers.finding import read_answer
from pytest_agentlab.authoring import notebooks
from pytest_agentlab.authoring.stubs import Solution, further_solutions
from pytest_agentlab.basics.course import MANIFEST, Lab, Manifest
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import Catalogue, speaking
from pytest_agentlab.reports.pictures import NoPicture, find_pictures
from pytest_agentlab.reports.svg import svg


@dataclass(frozen=True)
class Generated:
    path: Path
    text: str
    worked: bool = False  # the file on disk holds someone's work

    @property
    def current(self) -> bool:
        return _read(self.path) == self.text

    def write(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.text.encode())


def lab_files(lab: Lab) -> list[Generated]:
    """What `agentlab build` writes for one lab."""
    try:
        built = lab.manifest
    except InputError:
        built = None
    if not (built and lab.solution_path.exists()):
        lab = Lab(lab.folder)
        vars(lab)["manifest"] = None  # it may be damaged, or name a file that has been renamed
    manifest = fresh_manifest(lab)
    untouched = (None, manifest.stub, built and built.stub)
    worked = {
        lab.answer_path: _read(lab.answer_path) not in untouched,
        lab.notebook_path: notebooks.is_worked(lab.notebook_path),
    }
    for name, stub in manifest.modules.items():
        untouched = (None, stub, built.modules.get(name) if built else None)
        worked[lab.folder / name] = _read(lab.folder / name) not in untouched
    files = [*_files(lab, manifest), *_images(lab)]
    return [replace(file, worked=worked.get(file.path, False)) for file in files]


def handed_out(lab: Lab) -> list[Generated]:
    """A built lab's generated files as they were before anyone worked in them."""
    return _files(lab, lab.built)


def course_files(course: Path, language: str | None = None) -> list[Generated]:
    """What `agentlab build` writes that belongs to no lab."""
    tour = course / "notebooks" / notebooks.TOUR
    with speaking(Catalogue.of_course(course, language)):
        return [Generated(tour, notebooks.render_tour(), notebooks.is_worked(tour))]


def fresh_manifest(lab: Lab) -> Manifest:
    """The manifest that the solution and the hidden checks call for now."""
    stub = Solution.read(lab.solution_path).stub()
    modules = {solution.path.name: solution.stub() for solution in further_solutions(lab)}
    return Manifest(lab.answer_name, stub, _hidden_points(lab), modules)


def _files(lab: Lab, manifest: Manifest) -> list[Generated]:
    return [
        Generated(lab.answer_path, manifest.stub),
        *(Generated(lab.folder / name, stub) for name, stub in manifest.modules.items()),
        Generated(lab.folder / MANIFEST, manifest.dumps()),
        Generated(lab.notebook_path, notebooks.render(lab, manifest.stub)),
    ]


def _images(lab: Lab) -> list[Generated]:
    """The lab's pictures that its handout links to, drawn from the solution."""
    links = {each.name: f"images/{each.name}.svg" for each in find_pictures(lab)}
    linked = {name: link for name, link in links.items() if link in lab.handout}
    if not linked:
        return []
    from pytest_agentlab.processes.client import open_grader

    solution, images = read_answer(lab.solution_path, lab), []
    with open_grader(lab) as grader:
        for name, link in linked.items():
            try:
                images.append(Generated(lab.folder / link, svg(grader.picture(name, solution))))
            except NoPicture as error:
                raise InputError(f"{lab.id}: the picture {name} cannot be drawn. {error}") from None
    return images


def _hidden_points(lab: Lab) -> int:
    if not lab.hidden_check_files:
        return 0
    from pytest_agentlab.processes.client import open_grader

    with open_grader(lab, hidden=True) as grader:
        return sum(check.points for check in grader.checks if check.hidden)


def _read(path: Path) -> str | None:
    return read_text(path) if path.exists() else None
