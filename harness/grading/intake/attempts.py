"""The times in a download's file names, which follow the site's or the teacher's settings."""

import contextlib
import itertools
import re
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from harness.diagnostics import refuse
from harness.text import listing

_DATES = ("%Y %m %d", "%m %d %Y", "%d %m %Y", "%b %d %Y", "%d %b %Y", "%Y %b %d")
_CLOCKS = ("%H %M %S", "%H %M", "%I %M %p")
_FORMATS = [" ".join(each) for each in itertools.product(_DATES, _CLOCKS)]
_MONTH_ENDING = re.compile(r"(?<=\b[a-z]{3})(?:r?uary|ch|il|[eyt]|ust|t?ember|ober)\b")
_ISO_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)[ T](\d\d?:\d\d)(?::\d\d(?:\.\d+)?)? *(?:(Z|UTC)|([-+]\d\d):?(\d\d)?)?"
)


class Arrival(NamedTuple):
    """When work was handed in, as far as that is known."""

    time: str = ""  # in ISO's order, with its zone if it has one
    is_late: bool = False
    seconds_late: float | None = None  # 0 if it is known to be on time

    @property
    def is_known(self) -> bool:
        return self.is_late or self.seconds_late is not None


def read_time(text: str) -> datetime | None:
    """To the minute, so that work which is due at 23:59 is on time until midnight."""
    if match := _ISO_TIME.fullmatch(text):
        day, clock, utc, hours, minutes = match.groups()
        zone = "+00:00" if utc else f"{hours}:{minutes or '00'}" if hours else ""
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(f"{day} {clock:0>5}{zone}")
    return None


class Calendar:
    """One download has one format, so 28-09-2025 in it settles what 02-10-2025 means."""

    def __init__(self, stamps: Iterable[str]) -> None:
        words = {stamp: _words(stamp) for stamp in stamps}
        self._readings: list[dict[str, datetime]] = []
        for form in _FORMATS:
            with contextlib.suppress(ValueError):
                self._readings.append(
                    {stamp: datetime.strptime(text, form) for stamp, text in words.items()}
                )

    def time(self, stamp: str) -> str:
        """In ISO's order; empty unless its meaning is certain."""
        times = {each.get(stamp) for each in self._readings}
        return str(times.pop() or "") if len(times) == 1 else ""

    def last(self, stamps: Collection[str], owner: str) -> str | None:
        if len(stamps) <= 1:
            return next(iter(stamps), None)
        candidates = {max(sorted(stamps), key=each.__getitem__) for each in self._readings}
        if len(candidates) == 1:
            return candidates.pop()
        attempts = listing([f'"{each}"' for each in sorted(stamps)], "or")
        tip = "download it with dates like Sep 5, 2025, or delete the earlier attempts from it"
        raise refuse(
            "bad-file", f"cannot tell which is {owner}'s last attempt: {attempts}", tip=tip
        )


def _words(stamp: str) -> str:
    """With a space between its parts: "5 Sept. 2025 803 p.m." becomes "5 sep 2025 8 03 pm"."""
    text = re.sub(r"([ap])\.? ?m\.?$", r" \1m", stamp.lower())
    text = re.sub(r"(?<= )(\d\d?)h?(\d\d)(?= *(?:[ap]m)?$)", r"\1 \2", text)
    text = re.sub(r"^[a-z]+day,", "", text)
    return " ".join(re.findall(r"\d+|[^\W\d_]+", _MONTH_ENDING.sub("", text)))
