"""From one person's newest attempt and what staff have typed, to their line in the gradebook."""

from datetime import timedelta

from pytest_agentlab.reports.grades import Mark, Override, StudentRow
from pytest_agentlab.term.attempts import Attempt, Results, Settings
from pytest_agentlab.term.deadlines import Penalty, late_by
from pytest_agentlab.term.entries import DEADLINES, MARKS, OVERRIDES, Entry
from pytest_agentlab.term.roster import Person
from pytest_agentlab.term.tables import plain

NOTHING = "Nothing was handed in."


def row_of(person: Person, entries: list[Entry], results: Results) -> StudentRow:
    settings, most, attempt = results.settings, results.max_score, person.newest
    outcome = attempt.outcome if attempt else None
    checks_score = outcome.score if outcome else None
    # The group's rows come first, so that a member's own take their place.
    entries = sorted(entries, key=lambda each: plain(each.cells["student"]) != plain(person.group))
    typed = {(entry.sheet, entry.item): entry for entry in entries}
    marks = _marks(typed, settings)
    late, penalty, unclear = _lateness(attempt, typed.get((DEADLINES, "")), settings, most)
    held = [entry.stale for entry in typed.values() if entry.stale]
    doubts = [*_doubts(person), *(outcome.reasons[:5] if outcome else [])]
    score: float | None = None
    override = None
    if entry := typed.get((OVERRIDES, "")):
        override = Override(entry.points or 0, entry.cells["reason"])
        score, penalty = override.score, 0
    elif checks_score is not None:
        earned = min(max(checks_score + sum(mark.points or 0 for mark in marks), 0), most)
        penalty = min(penalty, earned)
        score = round(earned - penalty, 4)
        held += unclear
        if unmarked := [mark.item for mark in marks if mark.most and mark.points is None]:
            held.append(f"Not marked yet: {', '.join(unmarked)}.")
        if outcome and outcome.max_score != settings.lab["max_score"]:
            held.append("Graded with earlier checks; give this student's files to `grade` again.")
    if outcome is None:
        doubts.append("Not graded yet; run `agentlab grade`." if attempt else NOTHING)
    said = [f"Overridden: {override.reason or 'no reason given'}"] if override else []
    needs_look = held or (doubts and not override)
    return StudentRow(
        student=person.student,
        score=int(score) if score is not None and score == int(score) else score,
        max_score=int(most) if most == int(most) else most,
        status="not_graded" if score is None else "review" if needs_look else "graded",
        late=late,
        lms_id=person.lms_id,
        checks_score=checks_score,
        answer=outcome.answer if outcome else "",
        reason=" | ".join(" ".join(text.split()) for text in [*held, *said, *doubts]),
        tasks=outcome.tasks if outcome else {},
        folder=person.folder,
        override=override,
        has_staff_page=bool(outcome and outcome.has_hidden_failures),
        name=person.name,
        id=person.id,
        group=person.group,
        keys=person.keys,
        marks=marks,
        penalty=penalty if score is not None else 0,
        held=bool(held),
        upload=attempt.upload if attempt and attempt.sender in person.senders else 0,
    )


def _marks(typed: dict[tuple[str, str], Entry], settings: Settings) -> list[Mark]:
    marks = {item: Mark(item, None, most) for item, most in settings.hand_marked.items()}
    for (sheet, item), entry in typed.items():
        if sheet == MARKS:
            most = settings.hand_marked.get(item)
            marks[item] = Mark(item, entry.points, most, entry.cells["comment"])
    return list(marks.values())


def _lateness(
    attempt: Attempt | None, entry: Entry | None, settings: Settings, most: float
) -> tuple[bool, float, list[str]]:
    """Whether it is late, what that costs, and why that cannot be known."""
    if attempt is None:
        return False, 0, []
    cells, penalty = entry.cells if entry else {}, Penalty.read(settings.penalty)
    due, time = cells.get("due") or settings.due, cells.get("handed_in") or attempt.time
    if due and time:
        delay = late_by(time, due)
        return bool(delay), round(penalty.points(delay, most), 4) if delay else 0, []
    if not (attempt.late and penalty.amount):
        return attempt.late, 0, []
    if penalty.period or cells.get("due"):
        return True, 0, [f"Late, but the download has no time; type it into {DEADLINES}."]
    return True, penalty.points(timedelta(), most), []


def _doubts(person: Person) -> list[str]:
    if not (newest := person.newest):
        return []
    doubts = [person.doubt, newest.doubt]
    for other in person.attempts[-2:-1]:
        is_tie = (other.run, other.time, other.upload) == (newest.run, newest.time, newest.upload)
        if is_tie and other.content != newest.content:
            doubts.append(f"Graded {newest.id}, but {other.id} may be newer.")
    return list(filter(None, doubts))
