"""What a reviewer may write: bytes, or data to write as JSON."""

import json

from pytest_agentlab.strategies import incomplete, lists, texts

ISSUE = {"id": "issue-1", "title": "No rollback", "severity": "high", "detail": "in charge()"}
APPROVAL = {"status": "approved", "issues": []}


def rejection(*issues):
    return {"status": "rejected", "issues": list(issues)}


def encoded(report):
    return report if isinstance(report, bytes) else json.dumps(report, ensure_ascii=False).encode()


def _numbered(n):
    return {**ISSUE, "id": f"issue-{n}", "severity": ("low", "critical", "medium", "high")[n % 4]}


_CHINESE = rejection({**ISSUE, "title": "日志里有卡号"})
_TEXTS = [text for text in texts("No rollback", empty=False) if text == text.strip()]
PLAIN = [APPROVAL, rejection(ISSUE)]
VALID = [
    *PLAIN,
    {**APPROVAL, "summary": "Nothing would be rejected.", "error": "none", "verdict": "rejected"},
    {**rejection({**ISSUE, "line": 17, "status": "fixed"}), "summary": "Not approved."},
    {"issues": [dict(reversed(ISSUE.items()))], "status": "rejected"},
    rejection(ISSUE, {**ISSUE, "detail": "in refund()"}),
    rejection({**ISSUE, "id": "7", "detail": "null"}),
    _CHINESE,
    json.dumps(_CHINESE).encode(),
    f"\r\n {json.dumps(rejection(ISSUE), indent=2)}\n".encode(),
    *(rejection({**ISSUE, "id": text, "title": text, "detail": text}) for text in _TEXTS),
    *(rejection(*issues) for issues in lists(_numbered, empty=False, longest=120)),
]

_APPROVAL = encoded(APPROVAL)
_NOT_TEXT = [7, True, ["high"]]
_BAD_ISSUES = [None, "No rollback", list(ISSUE), list(ISSUE.values()), *incomplete(ISSUE)]
_BAD_ISSUES += [{**ISSUE, key: value} for key in ISSUE for value in _NOT_TEXT]
MALFORMED = [
    *(b"", b" \n", _APPROVAL[:-2], b"The code is approved.", repr(APPROVAL).encode()),
    *(b"```json\n" + _APPROVAL + b"\n```", b"Report: " + _APPROVAL, _APPROVAL + b" Done."),
    *(_APPROVAL + b"\n" + _APPROVAL, _APPROVAL[:-1] + b",}"),
    _APPROVAL[:-1] + b', "summary": "caf\xe9"}',
    json.dumps(_CHINESE, ensure_ascii=False).encode("gbk"),
    json.dumps(rejection({**ISSUE, "detail": "a\tb"})).replace("\\t", "\n").encode(),
    *(None, 7, True, "approved", json.dumps(APPROVAL), [], [ISSUE], [APPROVAL], {}),
    *({"report": APPROVAL}, {"verdict": "approved", "issues": []}),
    *({"issues": []}, {"issues": [ISSUE]}, {"status": "rejected"}),
    *(
        {**report, "status": status}
        for report in PLAIN
        for status in [
            *(form.format(report["status"]) for form in ("not {}", "{} in part", " {}")),
            report["status"][:-2],
            *("pending", "error", "ok", None, True, [report["status"]]),
        ]
    ),
    *({"status": "rejected", "issues": value} for value in (None, "No rollback", ISSUE, 1, {})),
    *(rejection(issue) for issue in _BAD_ISSUES),
    *(rejection(ISSUE, issue) for issue in _BAD_ISSUES[:5]),
    rejection(None, ISSUE),
    rejection(*[ISSUE] * 120, {}),
]
CONTRADICTIONS = [
    rejection(),
    *(
        {"status": "approved", "issues": issues}
        for issues in ([ISSUE], [_numbered(0)], [None], [{}], [""], "No rollback", ISSUE, 1)
    ),
]
