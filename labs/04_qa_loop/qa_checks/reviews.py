"""Judging run_qa_reviewer."""

import json

import qa_bugs
from qa_agents import FAULTS, Team, take

from pytest_agentlab import described, expect, require
from pytest_agentlab.strategies import texts
from qa_checks import sessions
from qa_checks.reports import APPROVAL, ISSUE, PLAIN, encoded, rejection
from qa_checks.wording import Prompt, brief

REPORT = "qa_report.json"
SLOW = "opening, working and closing take a day each"
# Each way in which a session can fail, and each class of error at its start and at its end.
FAILURES = [(fault, None, about) for fault, about in FAULTS.items()] + [
    (fault, error, f"{FAULTS[fault]}: {error!r}")
    for fault in ("create", "stream")
    for error in sessions.ERRORS
]


def writer(clock, report, says="All looks good to me: approved.", seconds=0, **options):
    """A team whose reviewer writes just this report; nothing, if it is `...`."""

    async def work(agent_type, project, tools, prompt):
        team.found_a_report = (project / REPORT).exists()
        if seconds:
            await take(seconds)
        if report is not ...:
            (project / REPORT).write_bytes(encoded(report))
        return says

    team = Team(work, watch=sessions.watcher(clock), **options)
    return team


def slow_writer(clock, report, says):
    day = sessions.DAY
    return writer(clock, report, says, day, open_seconds=day, close_seconds=day)


def review(lab, clock, project, team, given, **options):
    before = len(team.clients)
    with described(given):
        got = sessions.run(clock, lab.run_qa_reviewer(project, team, **options))
    prompt = sessions.only_prompt(team, before, given)
    require(isinstance(got, lab.Review), "The result must be a Review.", input=given, got=got)
    return got, prompt


def require_report(lab, got, report, given):
    report = json.loads(encoded(report))
    verdict = lab.Verdict(report["status"])
    expect(got.verdict, verdict, f"The report is valid, and says {verdict.value}.", input=given)
    issues = [lab.Issue(*(entry[key] for key in ISSUE)) for entry in report["issues"]]
    expect(got.issues, issues, "`issues` is the report's, as Issues and in order.", input=given)
    require(not got.error, "Only an ERROR has an `error`.", input=given, got=got.error)


def require_error(lab, got, reason, given):
    expect(got.verdict, lab.Verdict.ERROR, reason, input=given)
    expect(got.issues, [], "An ERROR has no issues: nothing in it can be trusted.", input=given)
    require(
        isinstance(got.error, str) and got.error.strip(),
        "An ERROR must say what went wrong, so that the next reviewer can be told.",
        input=given,
        got=got.error,
        hint="str() of an exception may be empty." if got.error == "" else "",
    )


def judge_reports(lab, clock, project, reports, why_error=""):
    for report in reports:
        written = encoded(report).decode(errors="backslashreplace")
        given = f"the reviewer writes {repr(written) if len(written) < 300 else brief(written)}"
        if written.encode() != encoded(report):
            given += ", which is not UTF-8"
        (project / REPORT).unlink(missing_ok=True)
        got, _ = review(lab, clock, project, writer(clock, report), given)
        if why_error:
            require_error(lab, got, why_error, given)
        else:
            require_report(lab, got, report, given)


def judge_real_reviews(lab, clock, project):
    """The report follows the file, as its bugs are mended three at a time."""
    team = Team(watch=sessions.watcher(clock))
    for mended in (0, 3, 6):
        source = qa_bugs.read(qa_bugs.new_project(project))
        for bug in qa_bugs.BUGS[:mended]:
            source = source.replace(bug.old, bug.new)
        (project / "payment.py").write_text(source, encoding="utf-8")
        given = f"a payment.py with {6 - mended} bugs"
        got, prompt = review(lab, clock, project, team, given)
        sessions.judge_client(team.clients[-1], "qa_reviewer", project, lab.REVIEWER_TOOLS, given)
        sessions.require_closed(team, given)
        reason = "The prompt must contain REVIEW_PROMPT, which describes the report."
        require(lab.REVIEW_PROMPT in Prompt(prompt), reason, input=given, got=prompt)
        issues = [vars(issue) for issue in issues_of(lab, qa_bugs.BUGS[mended:])]
        require_report(lab, got, rejection(*issues) if issues else APPROVAL, given)


def judge_last_words(lab, clock, project):
    """Only the report counts, whatever the agent says and however long it takes."""
    for report in PLAIN:
        for says in ("", "Rejected: I found an error, and the tests failed.", json.dumps(APPROVAL)):
            given = f"the report says {report['status']}, and the agent says {says!r}; {SLOW}"
            got, _ = review(lab, clock, project, slow_writer(clock, report, says), given)
            require_report(lab, got, report, given)


def judge_old_report(lab, clock, project):
    for old in (*PLAIN, b"", b"{"):
        for options in ({}, {"previous_error": "The session failed."}):
            for new in (..., PLAIN[1]):
                (project / REPORT).write_bytes(encoded(old))
                does = "writes none" if new is ... else "rejects"
                given = f"last round's report is {encoded(old).decode()!r}; this reviewer {does}"
                if options:
                    given += "; there is a previous_error"
                team = writer(clock, new, "")
                got, _ = review(lab, clock, project, team, given, **options)
                reason = "Last round's report was still there when the reviewer began."
                require(not team.found_a_report, reason, input=given)
                if new is ...:
                    require_error(lab, got, "With no new report there was no review.", given)
                else:
                    require_report(lab, got, new, given)


def judge_missing_report(lab, clock, project):
    reason = "With no report there was no review, whatever the agent says."
    for says in ("All looks good to me: approved.", *map(json.dumps, PLAIN)):
        given = f"the reviewer writes no report, and says {says!r}"
        got, _ = review(lab, clock, project, writer(clock, ..., says), given)
        require_error(lab, got, reason, given)

    async def make_a_folder(*job):
        (project / REPORT).mkdir()

    given = "the reviewer makes a folder with the report's name"
    got, _ = review(lab, clock, project, Team(make_a_folder), given)
    require_error(lab, got, reason, given)
    if (project / REPORT).is_dir():
        (project / REPORT).rmdir()


def judge_failed_reviews(lab, clock, project):
    for report, failures in zip(PLAIN, (FAILURES, FAILURES[: len(FAULTS)]), strict=True):
        for fault, error, given in failures:
            team = writer(clock, report, faults={1: fault}, error=error)
            got, _ = review(lab, clock, project, team, given)
            require_error(lab, got, "A failed session is an ERROR, whatever it wrote.", given)
            sessions.require_closed(team, given)


def judge_previous_error(lab, clock, project):
    for error in texts("qa_report.json was not found", empty=False):
        given = f"previous_error={brief(error)}"
        _, prompt = review(
            lab, clock, project, writer(clock, APPROVAL), given, previous_error=error
        )
        require(
            error in Prompt(prompt, joined=True) and lab.REVIEW_PROMPT in Prompt(prompt),
            "A fresh reviewer knows only its prompt. Untold, it will make the same mistake again.",
            input=given,
            expected="a prompt with REVIEW_PROMPT and all of previous_error, as it is",
            got=prompt,
        )


def judge_cancels(clock, start):
    """`start(team)` gives the coroutine of a task that runs one session of a second."""
    for at, options in [(0.5, {}), (0.5, {"open_seconds": 1}), (1.5, {"close_seconds": 1})]:
        team = Team(watch=sessions.watcher(clock), **options)
        sessions.judge_cancel(clock, team, start(team), at, sessions.slowness(options))


def issues_of(lab, bugs):
    return [lab.Issue(f"issue-{n}", *bug[:3]) for n, bug in enumerate(bugs, 1)]
