"""Reading who handed in what from the names in each platform's download."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Named:
    """What the name of one entry says."""

    sender: str
    file: str  # the name that the student gave it
    lms_id: str = ""
    late: bool = False
    time: str = ""  # ISO 8601, in the course's own time zone
    upload: int = 0  # Canvas's id of the file, which grows with time
    doubt: str = ""


Reader = Callable[[Collection[str], Collection[str]], dict[str, Named]]
_MOODLE = re.compile(r"(.+?)(?:_(\d+))?_assignsubmission_(?:file|onlinetext)_?(.*)", re.DOTALL)
_BLACKBOARD = re.compile(r"(.+_.+?)_[^_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)", re.DOTALL)
_BRIGHTSPACE = re.compile(r"(\d+)-\d+ - (.+?)(?: - (.+?))?(?: - (.+))?", re.DOTALL)
_ANONYMOUS = re.compile(r"(late_)?(anon_[a-z0-9]+)_(?:(\d+)_(.+)|((?:text|link)\.html))", re.I)
_AFTER_NAME = re.compile(
    r"(_late)?_([1-9]\d*)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))", re.I | re.DOTALL
)
# Canvas keeps combining marks in a name, which `\w` does not match.
_CANVAS_NAME = re.compile(r"[\w\x80-\U0010ffff]*")
_MOST_FILES_OF_ONE = 10


def moodle(names: Collection[str], known: Collection[str]) -> dict[str, Named]:
    found = {}
    for name in names:
        if match := _MOODLE.fullmatch(name):
            who, id, file = match.groups()
            sender, lms_id = (f"{who}_{id}", f"moodle:{id}") if id else (who, "")
            found[name] = Named(sender, file or name, lms_id)
    return found


def blackboard(names: Collection[str], known: Collection[str]) -> dict[str, Named]:
    """Each name starts with the assignment's title and then the user's, and both may hold `_`."""
    matches = {name: match for name in names if (match := _BLACKBOARD.fullmatch(name))}
    title = os.path.commonprefix([match[1] for match in matches.values()]).rpartition("_")[0]
    found = {}
    for name, match in matches.items():
        endings = [match[1][at.end() :] for at in re.finditer("_", match[1])]
        user = next((each for each in endings if each in known), match[1][len(title) :].lstrip("_"))
        with suppress(ValueError):
            time = datetime.strptime(match[2], "%Y-%m-%d-%H-%M-%S").isoformat()
            found[name] = Named(user, match[3] or "receipt.log", f"blackboard:{user}", time=time)
    return found


def brightspace(names: Collection[str], known: Collection[str]) -> dict[str, Named]:
    found = {}
    for name in names:
        if match := _BRIGHTSPACE.fullmatch(name):
            id, who, when, file = match.groups()
            time = ""
            with suppress(ValueError):  # other languages write the date in other ways
                padded = re.sub(r" (\d{3}) ", r" 0\1 ", when or "")  # 105 AM is 01:05
                time = datetime.strptime(padded, "%b %d, %Y %I%M %p").isoformat()
            found[name] = Named(f"{who}_{id}", file or name, f"brightspace:{id}", time=time)
    return found


def canvas(names: Collection[str], known: Collection[str]) -> dict[str, Named]:
    """A group's name may end in a number and a file's may begin with one, so some read two ways."""
    readings = {name: found for name in names if (found := _canvas_readings(name))}
    usual = {_digits(each[0]) for each in readings.values() if len(each) == 1}

    def choose(options: list[Named]) -> Named:
        for fits in (
            lambda each: {each.lms_id.partition(":")[2], each.sender.rpartition("_")[0]} & {*known},
            lambda each: _digits(each) in usual,
            lambda each: min(_digits(each)) > 2,
        ):
            options = list(filter(fits, options)) or options
        if len(options) == 1:
            return options[0]
        ids = " or ".join(each.lms_id.partition(":")[2] for each in options)
        doubt = f"The Canvas id in the file's name may be {ids}; a roster with ids would settle it."
        return Named(options[-1].sender, options[-1].file, late=options[-1].late, doubt=doubt)

    return {name: choose(options) for name, options in readings.items()}


def _canvas_readings(name: str) -> list[Named]:
    if match := _ANONYMOUS.fullmatch(name):
        late, who, upload, file, entry = match.groups()
        return [Named(who, file or entry, "canvas:anonymous", bool(late), upload=int(upload or 0))]
    found = []
    for at in (each.start() for each in re.finditer("_", name)):
        who, match = name[:at], _AFTER_NAME.fullmatch(name, at)
        # Canvas takes the underscores away from a number inside a name.
        is_name = _CANVAS_NAME.fullmatch(who) and not re.search(r"_\d+_|_late$", who, re.I)
        if match and is_name:
            late, id, upload, file, entry = match.groups()
            upload = int(upload or 0)
            found.append(
                Named(f"{who}_{id}", file or entry, f"canvas:{id}", bool(late), "", upload)
            )
    return found


def _digits(named: Named) -> tuple[int, int]:
    return len(named.lms_id.partition(":")[2]), len(str(named.upload))


READERS: dict[str, Reader] = {
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "canvas": canvas,
}


def detect(names: Collection[str], known: Collection[str]) -> str:
    """The platform whose pattern fits at least half of the entries, or else "plain"."""
    for platform, read in READERS.items():
        found = read(names, known)
        fits = found and 2 * len(found) >= len(names)
        if fits and (platform != "canvas" or _is_canvas(list(found.values()), known)):
            return platform
    return "plain"


def _is_canvas(entries: list[Named], known: Collection[str]) -> bool:
    """`lab_1_20230001_ann.py` fits Canvas's pattern too, and would make a class one student."""
    senders = defaultdict(set)
    for entry in entries:
        senders[entry.lms_id].add(entry.sender)
    if any(len(senders[id]) > 1 for id in senders.keys() - {"", "canvas:anonymous"}):
        return False
    counts = Counter(entry.sender for entry in entries)
    if any(entry.late for entry in entries) or counts.keys() & {*known}:
        return True
    if len(counts) == 1:
        return len({without_copy_number(entry.file) for entry in entries}) == 1
    has_long_ids = any(_digits(entry)[0] > 2 for entry in entries)
    return max(counts.values()) <= (_MOST_FILES_OF_ONE if has_long_ids else 1)


def without_copy_number(file: str) -> str:
    """Canvas calls a file that is uploaded again `retry-1.py`."""
    return re.sub(r"-\d{1,2}(?=\.\w+$)", "", file)
