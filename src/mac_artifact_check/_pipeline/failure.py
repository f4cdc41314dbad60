"""Records a failure in one input, even a bug of ours, so that the others are still reported."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mac_artifact_check._errors import CheckError, UsageError
from mac_artifact_check._model import NotChecked
from mac_artifact_check._text import printable

RAISE_BUGS = sys.flags.dev_mode  # the test suite sets it too, so that no crash can pass as a gap


@contextmanager
def contained(name: str, gaps: list[NotChecked]) -> Iterator[None]:
    """Turn a failure in the block into a fatal gap for the artifact or spec `name`."""
    try:
        yield
    except UsageError:
        raise
    except CheckError as error:
        gaps.append(NotChecked(name, str(error), fatal=True))
    except Exception as bug:
        if RAISE_BUGS:
            raise
        cause = printable(f"{type(bug).__name__}: {bug}"[:200])
        reason = f"internal error ({cause}); please report it (PYTHONDEVMODE=1 shows where)"
        gaps.append(NotChecked(name, reason, fatal=True))
