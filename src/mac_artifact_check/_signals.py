"""Lets a cancelled job clean up after itself."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """Turns SIGTERM into SystemExit, so that child processes end and scratch folders go.

    A handler that the calling program has set is left alone.
    """
    in_charge = threading.current_thread() is threading.main_thread()
    if in_charge := in_charge and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        if in_charge:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
