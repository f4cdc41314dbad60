"""Gives up the job's credentials before any of an artifact's code runs.

A child can read the environment that its parent started with, whatever the parent has unset since.
So whatever needs credentials is downloaded first, and then the process replaces itself.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn, TypeVar

from mac_artifact_check._errors import CheckError, SourceError
from mac_artifact_check._settings import Settings, matches
from mac_artifact_check._sources import specs as sources
from mac_artifact_check._sources.resolution import Resolution

T = TypeVar("T")

_NEED_CREDENTIALS = ("release:", "artifact:", "s3://")
_CREDENTIALS = ("GITHUB_TOKEN", "GH_", "AWS_", "ACTIONS_", "INPUT_")


def restart_without_credentials(specs: list[str], settings: Settings, folder: Path) -> NoReturn:
    """Download into the cache, note the results in `folder`, and start the check step again."""
    record = folder / "handover.pickle"
    record.write_bytes(pickle.dumps(_prefetch(specs, settings)))
    token = os.environ.get("GITHUB_TOKEN") or None
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_CREDENTIALS) and value != token
    }
    sys.stdout.flush()
    command = [sys.executable, "-I", "-X", "utf8", "-m", __package__, "check", str(record)]
    os.execve(sys.executable, command, environment)


@contextmanager
def resumed(record: Path) -> Iterator[None]:
    """Within this, the specs that need credentials are answered from the record."""
    # We wrote it a moment ago, and nothing from an artifact has run yet.
    sources.prefetched = pickle.loads(record.read_bytes())
    record.unlink()
    try:
        yield
    finally:
        sources.prefetched = sources.Prefetched({}, {})


def _prefetch(specs: Sequence[str], settings: Settings) -> sources.Prefetched:
    known = sources.Prefetched({}, {})
    wanted = [*specs, *settings.companions, settings.baseline or ""]
    if (settings.baseline or "").strip().lower() == "previous":
        for spec in filter(_needs_credentials, specs):
            known.previous[spec] = _recorded(partial(sources.previous, spec, settings, ""))
            with suppress(CheckError):  # the check will report it
                wanted.append(known.previous[spec]() or "")
    for spec in filter(_needs_credentials, dict.fromkeys(wanted)):
        known.files[spec] = _recorded(partial(_downloaded, spec, settings))
    return known


def _needs_credentials(spec: str) -> bool:
    return spec.strip().lower().startswith(_NEED_CREDENTIALS)


def _downloaded(spec: str, settings: Settings) -> Resolution:
    files, notices = sources.resolve(spec, settings)
    wanted = (None if matches(each.name, settings.exclude) else each.fetch for each in files)
    fetches = (_recorded(fetch) if fetch else None for fetch in wanted)
    return Resolution([f._replace(fetch=r) for f, r in zip(files, fetches, strict=True)], notices)


def _recorded(operation: Callable[[], T]) -> Callable[[], T]:
    """Run it now, and return a function that can be pickled and that repeats the outcome."""
    try:
        return partial(_give, operation())
    except CheckError as failure:
        return partial(_fail, str(failure))


def _give(value: T) -> T:
    return value


def _fail(message: str) -> NoReturn:
    raise SourceError(message)
