"""Local time, for the checks that tell it from UTC."""

from datetime import datetime

UNTRIED = (
    "This machine is set to UTC, and the checks cannot change its time zone. They could not see "
    "whether your code mixes up local time and UTC, which costs points on other machines."
)


def move_to(clock, hours):
    """Ask for a time zone, and return the one that holds. Windows keeps its own."""
    clock.utc_offset = hours
    return datetime.now().astimezone().utcoffset().total_seconds() / 3600


def note_if_untried(clock, record_property):
    if not move_to(clock, 8):
        record_property("note", UNTRIED)
