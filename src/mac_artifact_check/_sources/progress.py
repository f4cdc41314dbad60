"""One set of progress bars on standard error, shared by the threads that download."""

import atexit
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from mac_artifact_check._text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_lock = threading.Lock()


@cache
def _bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    atexit.register(bars.stop)  # gives the terminal its cursor back after Ctrl-C
    return bars


@contextmanager
def progress_bar(name: str, total: int | None, *, shown: bool) -> Iterator[Callable[[int], None]]:
    """Yields the function that counts bytes as they arrive."""
    if not shown:
        yield lambda size: None
        return
    with _lock:
        bars = _bars()
        task = bars.add_task(printable(name), total=total)
        bars.start()
    try:
        yield lambda size: bars.advance(task, size)
    finally:
        with _lock:
            bars.remove_task(task)
            if not bars.task_ids:
                bars.stop()
