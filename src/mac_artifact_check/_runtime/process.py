"""Runs one command within a time limit, and ends everything that it started."""

import os
import select
import signal
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from mac_artifact_check._signals import unwinding_on_sigterm

KEPT_OUTPUT_BYTES = 16 << 10
_MARKER = "MAC_ARTIFACT_CHECK_PROCESS"
_POLL_SECONDS = 0.2
_PIPE_BYTES = 1 << 20
_SWEEPS = 50  # a process may start others while it is being ended


class Ended(NamedTuple):
    status: int | None  # negative for a signal; None if it ran out of time
    output: str  # the end of standard output and standard error together


def run(
    command: Sequence[str | Path], folder: Path, environment: Mapping[str, str], seconds: float
) -> Ended:
    """`folder` must be private: an orphan that is found working in it is ended too."""
    family, output = _Family(folder), bytearray()
    with (
        unwinding_on_sigterm(),  # the child has its own session, so nothing else would end it
        subprocess.Popen(
            command,
            cwd=folder,
            env={**environment, _MARKER: family.marker},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as child,
    ):
        assert child.stdout
        pipe, deadline = child.stdout.fileno(), time.monotonic() + seconds
        try:
            family.members.add(psutil.Process(child.pid))
            # The pipe's end is not waited for, since a daemon may hold it open.
            while child.poll() is None and time.monotonic() < deadline:
                family.count_now_and_then()
                if not _read(pipe, output, _POLL_SECONDS):
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_POLL_SECONDS)
            status = child.poll()
        finally:
            family.end(group=child.pid)
        _read(pipe, output, 0)
    return Ended(status, output.decode(errors="replace"))


def _read(pipe: int, output: bytearray, seconds: float) -> bool:
    """Add what arrives in time to `output`. False once the pipe is closed."""
    if not select.select([pipe], [], [], seconds)[0]:
        return True
    chunk = os.read(pipe, _PIPE_BYTES)
    output += chunk
    del output[:-KEPT_OUTPUT_BYTES]
    return bool(chunk)


class _Family:
    """A command's descendants. macOS cannot contain them, so they are recognised instead."""

    def __init__(self, folder: Path) -> None:
        self.marker = uuid.uuid4().hex
        self.members: set[psutil.Process] = set()
        self._folder = folder
        self._older = set(psutil.process_iter())
        self._counted = time.monotonic()

    def count_now_and_then(self) -> None:
        if time.monotonic() - self._counted > _POLL_SECONDS:
            self._add_children()
            self._counted = time.monotonic()

    def end(self, group: int) -> None:
        self._add_children()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        for _ in range(_SWEEPS):
            # Looked for last, since a member that dies meanwhile leaves orphans.
            killed = [member for member in self.members if _kill(member)]
            orphans = self._orphans() - self.members
            if not killed and not orphans:
                return
            self.members |= orphans
            self._add_children()
            time.sleep(0.01)

    def _add_children(self) -> None:
        for process in sorted(self._newer(), key=lambda process: process.pid):
            with suppress(psutil.Error):
                if process.parent() in self.members:
                    self.members.add(process)

    def _orphans(self) -> set[psutil.Process]:
        adopters = {1, *(parent.pid for parent in psutil.Process().parents())}
        orphans = set()
        for process in self._newer():
            # On macOS, psutil 7.2.2 raises SystemError for an environment that it may not read.
            with suppress(psutil.Error, OSError, SystemError):
                if process.ppid() in adopters and (
                    Path(process.cwd()).is_relative_to(self._folder)
                    or process.environ().get(_MARKER) == self.marker
                ):
                    orphans.add(process)
        return orphans

    def _newer(self) -> set[psutil.Process]:
        return set(psutil.process_iter()) - self._older


def _kill(process: psutil.Process) -> bool:
    """Whether it was still alive. psutil makes sure that its id has not been reused."""
    with suppress(psutil.Error):
        alive = process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        process.kill()
        return alive
    return False
