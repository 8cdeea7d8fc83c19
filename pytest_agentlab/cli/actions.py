"""`agentlab ci`: what the workflow in a learner's copy runs."""

import json
import os
from pathlib import Path

import click

from pytest_agentlab.basics.course import find_course, find_labs
from pytest_agentlab.basics.language import Catalogue, speaking

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(epilog="Example: agentlab ci --junit junit.xml")
@click.option("--junit", "junit_path", type=_FILE, help="Write JUnit XML to this file.")
@click.option("--json", "json_path", type=_FILE, help="Write the result to this JSON file.")
@click.option("--seed", default=0, show_default=True, help="Seed for generated examples.")
def ci(junit_path: Path | None, json_path: Path | None, seed: int) -> None:
    """Grade every lab, and fail only on those that are started.

    On GitHub Actions it also writes the step summary and annotates the failing lines.
    """
    from pytest_agentlab.answers.finding import own_answer
    from pytest_agentlab.basics.results import course_json
    from pytest_agentlab.processes.client import Grader
    from pytest_agentlab.processes.direct import Direct
    from pytest_agentlab.reports import github
    from pytest_agentlab.reports.junit import junit
    from pytest_agentlab.reports.terminal import render

    course = find_course(Path.cwd())
    repository = Path(os.environ.get("GITHUB_WORKSPACE") or course).resolve()
    labs, results, paths = find_labs(course), [], {}
    for lab in labs:
        answer = own_answer(lab)
        paths[lab.id] = Path(os.path.relpath(answer.path, repository)).as_posix()
        with Grader(Direct(lab, seed, many=False)) as grader:
            results.append(grader.grade(answer, shrink=True))
    shown = [result.in_order_of(lab) for lab, result in zip(labs, results, strict=True)]
    click.get_current_context().with_resource(speaking(Catalogue.of(labs)))
    click.echo(render(shown, paths=paths), nl=False)
    document = json.dumps(course_json(results, seed), indent=1) + "\n"
    for path, data in ((junit_path, junit(results)), (json_path, document.encode())):
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(github.summary(shown))
    if os.environ.get("GITHUB_ACTIONS"):
        for command in github.annotations(results, paths):
            click.echo(command)
    started = [check for lab in results if lab.started for check in lab.checks]
    if any(check.status != "passed" for check in started):
        raise SystemExit(1)
