"""Reads the cause of a failure out of a message or an exit status."""

import re

from mac_artifact_check._runtime import mac
from mac_artifact_check._runtime.observation import Cause, Failure, Kind, signal_name
from mac_artifact_check._runtime.process import Ended

_PATTERNS = (
    # Linux's loader
    (Kind.NO_LIBRARY, r"([^\s:]+): cannot open shared object file"),
    (Kind.NO_SYMBOL, r"undefined symbol: ([\w.$]+)"),
    (Kind.WRONG_PLATFORM, r"([^\s:]+): invalid ELF header"),
    (Kind.WRONG_ARCH, r"([^\s:]+): wrong ELF class"),
    (Kind.MALFORMED, r"([^\s:]+): file too short"),
    # The shell
    (Kind.NOT_EXECUTABLE, r"^\S*sh: (?:(?:line )?\d+: )?(.+): Permission denied$"),
    # The JVM
    (Kind.NO_NATIVE, r"UnsatisfiedLinkError: no (\S+) in java\.library\.path"),
    (Kind.NO_NATIVE, r"UnsatisfiedLinkError: Can't load library: (.+)"),
    (Kind.NO_SYMBOL, r"Error looking up function '([^']+)'"),
    (Kind.NO_MODULE, r"ClassNotFoundException: ([\w.$]+)"),
    # Python and Node
    (Kind.NO_MODULE, r"No module named '([^']+)'"),
    (Kind.NO_MODULE, r"Cannot find (?:module|package) '([^']+)'"),
)
_CRASHES = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP", "SIGSYS")
_JVM_CRASH = re.compile(r"^#  (SIG[A-Z]+) \(0x", re.MULTILINE)
_SHELL_SIGNAL_BASE = 128


def cause_in(message: str) -> Cause:
    if cause := mac.dyld_cause(message):
        return cause
    for kind, pattern in _PATTERNS:
        if match := re.search(pattern, message, re.MULTILINE):
            return Cause(kind, match[1])
    return Cause(Kind.OTHER)


def failure_of(ended: Ended) -> Failure:
    """Why a process ended without saying so itself."""
    if ended.status is None:
        return Failure(Cause(Kind.HANG), output=ended.output)
    cause = cause_in(ended.output)
    number = -ended.status if ended.status < 0 else ended.status - _SHELL_SIGNAL_BASE
    name = signal_name(number)
    if name == "SIGKILL":
        cause = Cause(Kind.KILLED, name)
    elif in_jvm := _JVM_CRASH.search(ended.output):  # it catches the signal, and exits
        cause = Cause(Kind.CRASH, in_jvm[1])
    # dyld aborts a program that it cannot start, and its message says more than the signal.
    elif name in _CRASHES and not (name == "SIGABRT" and mac.dyld_cause(ended.output)):
        cause = Cause(Kind.CRASH, name)
    return Failure(cause, output=ended.output, status=ended.status)
