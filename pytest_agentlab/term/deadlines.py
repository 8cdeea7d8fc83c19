"""Due times, and what lateness costs. All times are in the course's own time zone."""

import math
import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil import parser

from pytest_agentlab.basics.errors import InputError

_RULE = re.compile(r"(\d+(?:\.\d+)?) *(%?)(?: */ *(day|hour))?")
_PERIODS = {"day": timedelta(days=1), "hour": timedelta(hours=1)}


def read_time(text: str) -> str:
    """As ISO 8601. A date alone means the end of that day."""
    spelled = re.sub("[年月]", "-", unicodedata.normalize("NFKC", text)).replace("日", " ")
    is_clear = re.match(r"\s*\d{4}[-/.]\d", spelled) or re.search(r"[A-Za-z]{3}.*\d{4}", spelled)
    unclear = InputError(f"{text!r} is not a clear time; write it as 2026-03-01 23:59")
    try:
        # What the text leaves out comes from the default, so it differs between the two readings.
        found, other = (
            parser.parse(spelled, default=datetime(n, n, n, n), yearfirst=True) for n in (1, 2)
        )
    except (ValueError, OverflowError):
        raise unclear from None
    if not is_clear or found.date() != other.date():
        raise unclear
    if found.hour != other.hour:
        found = found.replace(hour=23, minute=59)
    return (found.astimezone().replace(tzinfo=None) if found.tzinfo else found).isoformat()


def late_by(time: str, due: str) -> timedelta:
    """Seconds do not count: 23:59:40 is on time for 23:59."""
    handed_in, limit = (datetime.fromisoformat(t).replace(second=0) for t in (time, due))
    return max(handed_in - limit, timedelta())


@dataclass(frozen=True)
class Penalty:
    amount: float
    is_percent: bool  # of the maximum
    period: timedelta | None  # None if it is taken once

    @classmethod
    def read(cls, text: str) -> "Penalty":
        if not (found := _RULE.fullmatch(text.strip() or "0")):
            raise InputError(f"{text!r} is no penalty; write it as 10%/day, 2/hour, 20% or 0")
        return cls(float(found[1]), bool(found[2]), _PERIODS.get(found[3]))

    def points(self, delay: timedelta, max_score: float) -> float:
        """A day or an hour that has begun counts whole."""
        times = math.ceil(delay / self.period) if self.period else 1
        return times * self.amount * (max_score / 100 if self.is_percent else 1)
