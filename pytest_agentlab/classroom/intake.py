"""Adding a download's submissions to the attempts that a results folder already has."""

import hashlib
import zipfile
import zlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.recognition import has_marker
from pytest_agentlab.basics.encodings import decode
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.classroom.archives import File, Walk
from pytest_agentlab.classroom.finder import MOST_NOTEBOOK, Finder
from pytest_agentlab.classroom.submissions import Submission
from pytest_agentlab.term.attempts import Attempt, Results, Work
from pytest_agentlab.term.names import folder_name
from pytest_agentlab.term.roster import in_order

_MOST_OTHERS, _MOST_SHOWN = 30, 100_000  # files, and bytes of each


def take_in(
    results: Results, submissions: list[Submission], finder: Finder
) -> dict[str, list[File]]:
    """Returns the files of each attempt in this download. A new attempt is not saved yet."""
    run = max((attempt.run for attempt in results.attempts), default=0) + 1
    taken = {attempt.folder.casefold() for attempt in results.attempts}
    senders = {
        a.lms_id: a.sender for a in results.attempts if a.lms_id not in ("", "canvas:anonymous")
    }
    earlier, files, latest = defaultdict(list), {}, {}
    for each in results.attempts:
        earlier[each.sender].append(each)
    for submission in submissions:
        sender = senders.get(submission.lms_id, submission.student)  # a name may change, an id not
        own, content = earlier[sender], _content(submission.files)
        attempt = _same(own, submission, content) or _migrated(own, submission, finder)
        facts = {"content": content, "late": submission.late, "upload": submission.upload}
        facts |= {"doubt": submission.doubt, "lms_id": submission.lms_id}
        if attempt is None:
            folder = own[0].folder if own else folder_name(sender, taken)
            attempt = Attempt(sender, folder, max((a.number for a in own), default=0) + 1, run)
            own.append(attempt)
            results.attempts.append(attempt)
        before = replace(attempt)
        vars(attempt).update(facts, time=submission.time or attempt.time)
        if attempt != before and attempt.run != run:
            results.save(attempt)
        files[attempt.id], latest[sender] = submission.files, attempt
    for sender, attempt in latest.items():
        newest = in_order([each for each in earlier[sender] if not each.removed] or [attempt])[-1]
        if attempt.removed:
            results.notices.append(
                f"{attempt.id} was removed, and stays so. `agentlab remove --undo` brings it back."
            )
        elif newest.id not in files and not (attempt.time or attempt.upload):
            results.notices.append(
                f"These files of {sender} are attempt {attempt.number} again, and attempt "
                f"{newest.number} still counts. If it should not, use `agentlab remove --attempt`."
            )
    return files


def read_work(files: list[File], finder: Finder) -> Work:
    try:
        answer = finder.find(files)
    except InputError as error:
        return Work(None, str(error), _others(files, None))
    if has_marker(answer.source):
        answer = replace(
            answer, review=[*answer.review, "It has the markers of the reference solution."]
        )
    return Work(answer, "", _others(files, answer))


def _same(own: list[Attempt], submission: Submission, content: str) -> Attempt | None:
    for attempt in own:
        other_time = submission.lms_id and submission.time and submission.time != attempt.time
        if (attempt.content, attempt.upload) == (content, submission.upload) and not other_time:
            return attempt
    return None


def _migrated(own: list[Attempt], submission: Submission, finder: Finder) -> Attempt | None:
    """The result of format 1 that these files were graded for, so that its override still holds."""
    for attempt in (each for each in own if not each.content and each.outcome):
        answer = read_work(submission.files, finder).answer
        if attempt.outcome and attempt.outcome.sha256 == (answer.sha256 if answer else ""):
            return attempt
    return None


def _content(files: list[File]) -> str:
    """Equal for the same files, zipped or not."""
    facts: list[object] = []
    try:
        for file, _ in Walk().files(files):
            source = file.source
            checksum = (
                source.CRC
                if isinstance(source, zipfile.ZipInfo)
                else zlib.crc32(file.read(MOST_NOTEBOOK))
            )
            facts.append((file.name, file.size, checksum))
    except Exception as error:  # the finder meets it again, and refuses this student alone
        facts.append(str(error))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]


def _others(files: list[File], answer: Answer | None) -> dict[str, str | None]:
    """The files beside the answer, for staff. Of a whole checkout, those nearest its top."""
    graded = set(answer.offsets) if answer else set()
    found: dict[str, str | None] = {}
    with suppress(Exception):
        for file, head in Walk().files(files):
            if file.name not in graded and len(found) < 10 * _MOST_OTHERS:
                is_text = (
                    file.size <= _MOST_SHOWN and b"\0" not in head and not head.startswith(b"%PDF")
                )
                found[file.name] = decode(file.read(_MOST_SHOWN)) if is_text else None
    names = sorted(found, key=lambda name: (name.count("/"), name))[:_MOST_OTHERS]
    return {name: found[name] for name in names}
