"""Threads for downloads. Unlike a ThreadPoolExecutor's, Ctrl-C does not wait for them."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class DownloadThreads(Executor):
    def __init__(self, count: int) -> None:
        self._pool = ThreadPool(count)

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        future: Future[_Result] = Future()
        self._pool.apply_async(fn, args, kwargs, future.set_result, future.set_exception)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.terminate()
