"""macOS versions and inclusive ranges of them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mac_artifact_check._errors import UsageError

# Stands for the last release of a major version, whichever that turns out to be.
_LAST_MINOR = 99


class MacOS(NamedTuple):
    major: int
    minor: int = 0

    def __str__(self) -> str:
        return str(self.major) if self.minor == _LAST_MINOR else f"{self.major}.{self.minor}"

    @classmethod
    def parse(cls, text: str, *, upper: bool = False) -> "MacOS":
        """Read `15`, `15.4` or `15.4.1`. As an upper bound, `15` takes in every 15.x."""
        match = re.fullmatch(r"([0-9]{1,5})(?:\.([0-9]{1,3}))?(?:\.[0-9]{1,3})?", text.strip())
        if not match:
            raise UsageError(f"{text!r} is not a macOS version such as 14 or 15.4")
        major, minor = match.groups()
        return cls(int(major), int(minor) if minor else _LAST_MINOR if upper else 0)

    def previous(self) -> "MacOS":
        if self.minor:
            return MacOS(self.major, self.minor - 1)
        return MacOS(15 if 16 <= self.major <= 26 else self.major - 1, _LAST_MINOR)

    def next(self) -> "MacOS":
        if self.minor != _LAST_MINOR:
            return MacOS(self.major, self.minor + 1)
        return MacOS(26 if self.major == 15 else self.major + 1)


FIRST_ARM64 = MacOS(11)
DEFAULT_GATE_START = MacOS(15, 4)
NEWEST_KNOWN = MacOS(27, _LAST_MINOR)


class MacOSRange(NamedTuple):
    """From `first` to `last`, both included; with no `last`, every later version too."""

    first: MacOS = FIRST_ARM64
    last: MacOS | None = None

    def __str__(self) -> str:
        if self.last is None:
            return "every macOS" if self.first <= FIRST_ARM64 else f"macOS {self.first} and later"
        if self.first == self.last:
            return f"macOS {self.first}"
        if self.first.minor == 0 and self.last == MacOS(self.first.major, _LAST_MINOR):
            return f"macOS {self.last}.x"
        last = f"{self.last}.x" if self.last.minor == _LAST_MINOR else self.last
        return f"macOS {self.first} to {last}"

    def covers(self, version: MacOS) -> bool:
        return self.first <= version and (self.last is None or version <= self.last)

    def intersect(self, other: "MacOSRange") -> "MacOSRange | None":
        first = max(self.first, other.first)
        last = min((end for end in (self.last, other.last) if end), default=None)
        return MacOSRange(first, last) if last is None or first <= last else None


EVERY_MACOS = (MacOSRange(),)

# The spans within which dyld behaves alike: the columns of a report's table.
ERAS = (
    *(MacOSRange(MacOS(major), MacOS(major, _LAST_MINOR)) for major in (11, 12, 13, 14)),
    MacOSRange(MacOS(15), MacOS(15, 3)),
    MacOSRange(MacOS(15, 4), MacOS(15, _LAST_MINOR)),
    MacOSRange(MacOS(26), MacOS(26, _LAST_MINOR)),
    MacOSRange(MacOS(27), NEWEST_KNOWN),
)


def union(ranges: Iterable[MacOSRange]) -> tuple[MacOSRange, ...]:
    """The same versions as the fewest ranges, oldest first."""
    merged: list[MacOSRange] = []
    for span in sorted(set(ranges), key=lambda span: span.first):
        end = merged[-1].last if merged else None
        if not merged or (end is not None and span.first.previous() > end):
            merged.append(span)
        elif end is not None:
            merged[-1] = MacOSRange(merged[-1].first, span.last and max(end, span.last))
    return tuple(merged)


def within(ranges: Iterable[MacOSRange], bounds: MacOSRange) -> tuple[MacOSRange, ...]:
    return union(part for span in ranges if (part := span.intersect(bounds)))
