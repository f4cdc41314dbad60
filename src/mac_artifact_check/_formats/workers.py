"""Spreads work over the CPUs. Most goes to processes, since each page's hash takes the GIL."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, TypeVar

from mac_artifact_check._errors import UnreadableError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_WORTH_A_POOL_BYTES = 24 << 20  # less than this is read before a pool could start
_MOST_THREADS = 4  # one thread cannot prepare tasks for more


class _HasSize(Protocol):
    @property
    def size(self) -> int: ...


_Piece = TypeVar("_Piece", bound=_HasSize)


def in_batches(pieces: Iterable[_Piece], batch_bytes: int) -> list[list[_Piece]]:
    """Largest first, so that no worker ends on the longest task; small ones share a task."""
    return in_order(sorted(pieces, key=lambda piece: -piece.size), batch_bytes)


def in_order(pieces: Iterable[_Piece], batch_bytes: int) -> list[list[_Piece]]:
    """Batches that each end with the piece that fills them."""
    batches: list[list[_Piece]] = []
    room = 0
    for piece in pieces:
        if room <= 0:
            batches.append([])
            room = batch_bytes
        batches[-1].append(piece)
        room -= piece.size
    return batches


def _set_signals() -> None:
    """Leave Ctrl-C and the cleaning up after SIGTERM to the main process."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


class Workers:
    def __init__(self, count: int, needed_later: Sequence[str] = ()) -> None:
        """`needed_later` names modules to import while the workers are busy.

        One large library often keeps a single worker going, which leaves a core free for that.
        """
        self._count, self._needed_later = count, needed_later
        self._pool: ProcessPoolExecutor | None = None

    def start(self) -> None:
        """Start the processes now. Call it before starting threads, which a fork would break."""
        if self._pool is None and self._count > 1:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            method = "fork" if sys.platform == "linux" else "spawn"
            self._pool = ProcessPoolExecutor(self._count, get_context(method), _set_signals)
            self._pool.submit(int)

    def map(
        self, work: Callable[[_Task], _Result], tasks: Sequence[_Task], size: int
    ) -> Iterable[_Result]:
        """Apply `work` to tasks that cover `size` bytes, giving the results in order."""
        is_worth_starting = len(tasks) > 1 and size >= _WORTH_A_POOL_BYTES and self._count > 1
        if not (tasks and (self._pool or is_worth_starting)):
            return map(work, tasks)
        from concurrent.futures import BrokenExecutor

        self.start()
        assert self._pool
        try:
            results = self._pool.map(work, tasks)
            for module in self._needed_later:
                import_module(module)
            return list(results)
        except BrokenExecutor:
            self._pool, self._count = None, 1
            raise UnreadableError(
                "a worker process was killed, perhaps for lack of memory"
            ) from None

    def in_threads(
        self, work: Callable[[_Task], _Result], tasks: Iterable[_Task]
    ) -> Iterator[_Result]:
        """For work that releases the GIL. Results come in order, and few are made ahead."""
        from concurrent.futures import Future, ThreadPoolExecutor

        count = min(self._count, _MOST_THREADS)
        with ThreadPoolExecutor(count) as threads:
            ahead: deque[Future[_Result]] = deque()
            for task in tasks:
                ahead.append(threads.submit(work, task))
                if len(ahead) > 2 * count:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def close(self) -> None:
        """Ends the processes. After Ctrl-C or SIGTERM, their tasks are not waited for."""
        if self._pool:
            if isinstance(sys.exception(), KeyboardInterrupt | SystemExit):
                for process in self._pool._processes.values():
                    process.kill()
            self._pool.shutdown(cancel_futures=True)
