"""How far untrusted bytecode is followed. Work is counted in steps, so results never vary."""

from collections.abc import Iterator
from contextlib import contextmanager

CALL_STEPS = 20_000  # a call that is not on the way to a load; past it, its result is unknown
RUN_STEPS = 200_000  # one run of one entry on one platform
LOADER_STEPS = 1_000_000  # all runs of one loader
TOTAL_STEPS = 6_000_000  # one class path
DEPTH = 48  # calls within calls
STRING_LENGTH = 8192
ARRAY_LENGTH = 65_536
FILES = 512  # resources asked for, or files extracted, in one run
RUNS = 8  # of one entry on one platform, each with other guesses
ENTRIES = 40  # evaluated for one loader
CALLER_LEVELS = 10
SOUGHT_STEPS = 1_000_000  # all the search for code that only names or unpacks a file
SOUGHT_LEVELS = 4  # of callers, above code that only names or unpacks a file
REACH_STEPS = 2_000_000  # to learn whether a fat jar's own code reaches one loader
FOLLOW_UP_STEPS = 12_000_000  # all of one class path's searches for whether its faults matter
CLASS_BYTES = 512 << 20  # searched on one class path


class ExhaustedError(Exception):
    """The steps allowed have been spent."""


class Budget:
    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise ExhaustedError

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Keep the rest back, so that one search cannot starve those after it."""
        reserve = max(0, self.left - steps)
        self.left -= reserve
        try:
            yield
        finally:
            self.left += reserve
