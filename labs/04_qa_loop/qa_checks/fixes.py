"""Judging run_qa_fixer."""

import qa_bugs
from qa_agents import Agents, Team

from pytest_agentlab import described, expect, require
from pytest_agentlab.strategies import lists, texts
from qa_checks import sessions
from qa_checks.reviews import FAILURES, SLOW, issues_of, slow_writer, writer
from qa_checks.wording import Prompt, brief


def fix(lab, clock, project, team, issues, given):
    before = len(team.clients)
    with described(given):
        got = sessions.run(clock, lab.run_qa_fixer(list(issues), project, team))
    return got, sessions.only_prompt(team, before, given)


def judge_real_fixes(lab, clock, project):
    team = Team(Agents(fixes_per_session=6), watch=sessions.watcher(clock))
    for start in (0, 3):
        issues = issues_of(lab, qa_bugs.BUGS[start : start + 3])
        given = f"fix {start // 3 + 1}, of: {'; '.join(issue.title for issue in issues)}"
        fix(lab, clock, project, team, issues, given)
        sessions.judge_client(team.clients[-1], "qa_fixer", project, lab.EDITING_TOOLS, given)
        sessions.require_closed(team, given)
        expect(
            [bug.title for bug in qa_bugs.find(qa_bugs.read(project))],
            [bug.title for bug in qa_bugs.BUGS[start + 3 :]],
            "The wrong bugs are left in payment.py. The fixer mends those whose title it is told.",
            input=given,
        )


def _issue_lists(lab):
    """Lists of issues, each with what is special about it."""
    yield issues_of(lab, qa_bugs.BUGS), "6 issues"
    fields = {"title": "No rollback", "severity": "high", "detail": "in charge()"}
    plain = lab.Issue("issue-1", **fields)
    for name in fields:
        for text in texts("Blocker", empty=False):
            odd = lab.Issue("issue-2", **{**fields, name: text})
            yield [plain, odd], f"2 issues that differ only in the {name}: {brief(text)}"
    twins = [lab.Issue("issue-1", "Bad name", "low", f"Rename {name}") for name in ("fee", "FEE")]
    yield twins, "2 issues whose details differ only in case"
    yield [lab.Issue("issue-1", "No rollback", "critical", "")], "an issue with an empty detail"
    for issues in lists(
        lambda n: lab.Issue("issue", f"Bug {n}.", "low", f"Line {n}."), empty=False
    ):
        yield issues, f"{len(issues)} issues that have one id"


def judge_prompt(lab, clock, project):
    for issues, given in _issue_lists(lab):
        _, prompt = fix(lab, clock, project, writer(clock, ...), issues, given)
        exact, any_case = Prompt(prompt, joined=True), Prompt(prompt.casefold(), joined=True)
        for issue in issues:
            for name in ("title", "severity", "detail"):
                text = getattr(issue, name)
                # A layout may put a title or a severity in capitals.
                require(
                    text in exact or (name != "detail" and text.casefold() in any_case),
                    f"The prompt lacks an issue's {name}, or a part of it. "
                    "The fixer knows nothing else.",
                    input=given,
                    expected=brief(text),
                    got=prompt,
                )


def judge_success(lab, clock, project):
    issues = issues_of(lab, qa_bugs.BUGS[:1])
    for says in ("Fixed.", "", "Error: I could not fix it. The tests failed."):
        given = f"a session that changes nothing, and ends well with {says!r}; {SLOW}"
        got, _ = fix(lab, clock, project, slow_writer(clock, ..., says), issues, given)
        expect(got, True, "The session ended well. The next review judges the fix.", input=given)


def judge_failures(lab, clock, project):
    issues = issues_of(lab, qa_bugs.BUGS[:1])
    for fault, error, given in FAILURES:
        team = writer(clock, ..., faults={1: fault}, error=error)
        got, _ = fix(lab, clock, project, team, issues, given)
        expect(got, False, "The session failed, so the fix cannot be trusted.", input=given)
        sessions.require_closed(team, given)
