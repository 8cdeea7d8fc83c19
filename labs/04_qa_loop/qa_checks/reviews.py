"""Cases for run_qa_reviewer and run_qa_fixer."""

import json
import textwrap

import qa_bugs
from qa_agents import FAULTS, Agents, Team

from pytest_agentlab import expect, require
from qa_checks import sessions

ISSUE = {"id": "issue-1", "title": "No rollback", "severity": "high", "detail": "in charge()"}
APPROVAL = {"status": "approved", "issues": []}


def rejection(*issues):
    return {"status": "rejected", "issues": list(issues)}


def without(key):
    return {name: value for name, value in ISSUE.items() if name != key}


VALID = [
    APPROVAL,
    rejection(ISSUE),
    {**APPROVAL, "summary": "Nothing would be rejected."},
    {**rejection({**ISSUE, "line": 17}), "summary": "Not approved."},
    rejection({**ISSUE, "severity": "low"}, {**ISSUE, "id": "issue-0", "title": "日志里有卡号"}),
    rejection(ISSUE, {**ISSUE, "detail": "in refund()"}),
]
LATIN_1 = b'{"status": "approved", "issues": [], "summary": "caf\xe9"}'
MALFORMED = [
    b"",
    b'{"status": "approved", "issues": [',
    b"The code is approved.",
    LATIN_1,
    None,
    "approved",
    [ISSUE],
    {},
    {"issues": []},
    {"issues": [ISSUE]},
    {"status": "not approved", "issues": []},
    {"status": "pending", "issues": [ISSUE]},
    {"status": "error", "issues": [ISSUE]},
    {"status": ["approved"], "issues": []},
    {"status": "rejected"},
    {"status": "rejected", "issues": None},
    {"status": "rejected", "issues": "No rollback"},
    {"status": "rejected", "issues": ISSUE},
    rejection("No rollback"),
    rejection(ISSUE, None),
    *(rejection(ISSUE, without(key)) for key in ISSUE),
    *(rejection({**ISSUE, key: None}) for key in ISSUE),
    rejection({**ISSUE, "title": 7}),
]
CONTRADICTIONS = [
    {"status": "approved", "issues": [ISSUE]},
    {"status": "approved", "issues": [{**ISSUE, "severity": "low"}]},
    rejection(),
]


def _bytes(report):
    return report if isinstance(report, bytes) else json.dumps(report, ensure_ascii=False).encode()


def writer(clock, report, **options):
    """A team whose reviewer writes just this report; nothing, if it is `...`."""

    async def work(agent_type, project, tools, prompt):
        if report is not ...:
            (project / "qa_report.json").write_bytes(_bytes(report))
        return "All looks good to me: approved."

    return Team(work, watch=sessions.watcher(clock), **options)


def review(lab, clock, project, team, given, **options):
    before = len(team.clients)
    got = sessions.run(clock, lab.run_qa_reviewer(project, team, **options))
    prompt = sessions.judge_session(team, before, "qa_reviewer", project, lab.REVIEWER_TOOLS, given)
    require(isinstance(got, lab.Review), "The result must be a Review.", input=given, got=got)
    return got, prompt


def require_report(lab, got, report, given):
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
        hint="str() of an exception may be empty.",
    )


def judge_reports(lab, clock, project, reports, why_error=""):
    for report in reports:
        given = f"the reviewer writes {_bytes(report).decode(errors='backslashreplace')!r}"
        given += ", which is not UTF-8" * (report is LATIN_1)
        (project / "qa_report.json").unlink(missing_ok=True)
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
        reason = "The prompt must contain REVIEW_PROMPT, which describes the report."
        require(lab.REVIEW_PROMPT in prompt, reason, input=given, got=prompt)
        issues = [vars(issue) for issue in issues_of(lab, qa_bugs.BUGS[mended:])]
        require_report(lab, got, rejection(*issues) if issues else APPROVAL, given)


def judge_old_report(lab, clock, project):
    for old in (APPROVAL, rejection(ISSUE)):
        for new in (..., old):
            (project / "qa_report.json").write_bytes(_bytes(old))
            does = "writes none" if new is ... else "writes the same again"
            given = f"last round's report says {old['status']}, and this reviewer {does}"
            got, _ = review(lab, clock, project, writer(clock, new), given)
            if new is ...:
                require_error(lab, got, "Last round's report was taken for this round's.", given)
            else:
                require_report(lab, got, old, given)


def judge_missing_report(lab, clock, project):
    given = "the reviewer says that it approves, but writes no report"
    got, _ = review(lab, clock, project, writer(clock, ...), given)
    require_error(lab, got, "With no report there was no review, whatever the agent says.", given)


def judge_failed_reviews(lab, clock, project):
    for fault, given in FAULTS.items():
        got, _ = review(lab, clock, project, writer(clock, APPROVAL, faults={1: fault}), given)
        require_error(lab, got, "A failed session is an ERROR, whatever it wrote.", given)


def judge_previous_error(lab, clock, project):
    for error in ("qa_report.json was not found", "issue 2 has no title, " * 100 + "line 9"):
        given = f"previous_error of {len(error):,} characters, which ends in {error[-30:]!r}"
        team = writer(clock, APPROVAL)
        got, prompt = review(lab, clock, project, team, given, previous_error=error)
        require(
            error in prompt and lab.REVIEW_PROMPT in prompt,
            "A fresh reviewer knows only its prompt. Untold, it will make the same mistake again.",
            input=given,
            expected="a prompt with REVIEW_PROMPT and all of previous_error",
            got=prompt,
        )
        require_report(lab, got, APPROVAL, given)


def issues_of(lab, bugs):
    return [lab.Issue(f"issue-{n}", *bug[:3]) for n, bug in enumerate(bugs, 1)]


def fixers(clock, **options):
    return Team(Agents(fixes_per_session=6), watch=sessions.watcher(clock), **options)


def fix(lab, clock, project, team, issues, given):
    before = len(team.clients)
    got = sessions.run(clock, lab.run_qa_fixer(list(issues), project, team))
    prompt = sessions.judge_session(team, before, "qa_fixer", project, lab.EDITING_TOOLS, given)
    if team.clients[-1].fault:
        expect(got, False, "The session failed, so the fix cannot be trusted.", input=given)
    else:
        expect(got, True, "The session ended well.", input=given)
    return prompt


def judge_fixes(lab, clock, project):
    team = fixers(clock)
    for start in (0, 3):
        issues = issues_of(lab, qa_bugs.BUGS[start : start + 3])
        given = f"fix {start // 3 + 1}, of: {'; '.join(issue.title for issue in issues)}"
        fix(lab, clock, project, team, issues, given)
        expect(
            [bug.title for bug in qa_bugs.find(qa_bugs.read(project))],
            [bug.title for bug in qa_bugs.BUGS[start + 3 :]],
            "The wrong bugs are left in payment.py. The fixer mends those whose title it is told.",
            input=given,
        )


def judge_fix_prompt(lab, clock, project):
    many = [
        lab.Issue(f"issue-{n}", f"Bug {n // 2}", "low", f"from {n},{' and on' * 40}\nup to {n}.")
        for n in range(1, 13)
    ]
    for issues, given in [
        (issues_of(lab, qa_bugs.BUGS), "6 issues"),
        (many, "12 issues with long details of two lines; some share a title"),
    ]:
        prompt = fix(lab, clock, project, fixers(clock), issues, given)
        for issue in issues:
            for name in ("title", "severity", "detail"):
                for line in getattr(issue, name).splitlines():
                    require(
                        line.lower() in prompt.lower(),
                        f"The prompt lacks the {name} of {issue.id}, or a part of it. "
                        "The fixer knows nothing else.",
                        input=given,
                        expected=f"all {len(line)} characters of {textwrap.shorten(line, 60)!r}",
                        got=prompt,
                    )


def judge_failed_fixes(lab, clock, project):
    issues = issues_of(lab, qa_bugs.BUGS[:1])
    for fault, given in {None: "a session that ends well", **FAULTS}.items():
        fix(lab, clock, project, fixers(clock, faults={1: fault}), issues, given)

    async def say_nothing(*job):
        return ""

    team = Team(say_nothing, watch=sessions.watcher(clock))
    fix(lab, clock, project, team, issues, "a session that ends well, with an empty text")
