"""What an exported autograder runs: `agentlab grade` for one submission."""

import json
from pathlib import Path

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.files import write_whole
from pytest_agentlab.basics.language import Catalogue, speaking
from pytest_agentlab.classroom.local import grade_submission
from pytest_agentlab.reports import autograders


def autograde(
    platform: str, lab: Path, seed: int, submission: Path, result: Path, language: str | None = None
) -> None:
    grade = grade_submission(submission, Lab(lab), seed=seed)
    print(f"{grade.status}: {grade.result.score}/{grade.result.max_score}")
    print(f"Isolation: {grade.isolation}")
    if platform == "gradescope":  # Classroom 50's log is the student's, and obeys commands in it
        print(autograders.for_staff(grade).encode("ascii", "backslashreplace").decode())
    report = {"gradescope": autograders.gradescope, "classroom50": autograders.classroom50}
    with speaking(Catalogue.of([Lab(lab)], language)):
        write_whole(result, json.dumps(report[platform](grade), indent=1))
