"""Every right and wrong answer gets the same statuses in a browser as on a real machine.

A wrong answer is tried on the tasks that it breaks. In the others it has the solution's code.
"""

import pytest
from site_kit import COURSE, LabPage

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_labs
from pytest_agentlab.processes.client import open_grader

NEED_A_MACHINE = {
    "02_recovery": {"review_attempt", "execute_recovery"},
    "05_workspace": {"guard_workspace", "run_command", "release"},
}
USES_THREADS = {("right/pathlib_and_threads.py", "run_task")}


@pytest.mark.slow
@pytest.mark.parametrize("lab", find_labs(COURSE), ids=lambda lab: lab.id)
def test_the_statuses_are_the_native_ones(browser, course_site, lab):
    page, solution = LabPage(browser, course_site, lab.id), Solution.read(lab.solution_path)
    left_out, differences = NEED_A_MACHINE.get(lab.id, set()), []
    answers = {"stub": (lab.stub, []), "solution": (solution.unmarked(), [])}
    for path in sorted(lab.solution_folder.glob("[rw]*/*.py")):
        overlay = Overlay.read(path, solution)
        if not overlay.breaks or set(overlay.breaks) - left_out:
            answers[f"{path.parent.name}/{path.name}"] = overlay.source, overlay.breaks
    assert len(answers) > 40
    with open_grader(lab) as grader:
        for name, (source, breaks) in answers.items():
            tasks = set(breaks or (check.task for check in grader.checks)) - left_out
            native = grader.grade(Answer.from_text(lab.answer_name, source), tasks)
            in_browser = page.check(files={lab.answer_name: source}, tasks=breaks)
            differences += [
                f"{name}: {check.id} is {found}, and natively {check.status}"
                for task in native.tasks
                for check in task.checks
                if (found := in_browser[task.id][check.id])
                != ("not_run" if (name, task.id) in USES_THREADS else check.status)
            ]
    assert not differences, "\n".join(differences)
