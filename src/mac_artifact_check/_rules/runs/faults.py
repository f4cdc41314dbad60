"""Turns what failed in a real run into `runtime-failure` faults."""

from collections.abc import Sequence
from posixpath import basename
from typing import Any, NamedTuple

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._faults import Explanation, Fault, Route
from mac_artifact_check._loaders.plan import Plan, Usage
from mac_artifact_check._model import Detail
from mac_artifact_check._runtime.observation import (
    UNCATCHABLE,
    Failure,
    Kind,
    Observation,
    Step,
    signal_name,
)
from mac_artifact_check._settings import Settings
from mac_artifact_check._text import count, sentence
from mac_artifact_check._versions import EVERY_MACOS, MacOS, MacOSRange

_SHOWN_LINES, _SHOWN_CHARACTERS = 12, 1500
_ACTIONS = {"import": "importing", "require": "requiring", "dlopen": "opening", "call": "calling"}
# What happened, and what to do about it.
_WORDING = {
    Kind.NO_LIBRARY: (
        "could not find {subject}",
        "ship that library in the artifact, and link it by a relative path",
    ),
    Kind.NO_SYMBOL: (
        "could not find the symbol {subject}",
        "link the library that defines it, in the version that it was built against",
    ),
    Kind.WRONG_ARCH: (
        "failed because {subject} is built for another processor",
        "build that file for this machine's processor",
    ),
    Kind.WRONG_PLATFORM: (
        "failed because {subject} is built for another operating system",
        "build that file for this one",
    ),
    Kind.BAD_SIGNATURE: (
        "failed because the code signature of {subject} is not valid",
        "sign it again after the last step that changes it",
    ),
    Kind.MALFORMED: ("failed because {subject} is malformed", "link it again with current tools"),
    Kind.NOT_EXECUTABLE: ("was not allowed to start {subject}", "pack it with its executable bit"),
    Kind.NO_MODULE: (
        "could not find {subject}",
        "ship it, or add the package that has it to the requirements",
    ),
    Kind.NO_NATIVE: (
        "found no native library {subject}",
        "put the library where the loader looks for it",
    ),
    Kind.CRASH: ("crashed with {subject}", "repeat it under a debugger to see where"),
    Kind.KILLED: (
        "was killed with SIGKILL, which usually means a bad code signature or too little memory",
        "run `codesign --verify` on what it loads, and sign again after the last change",
    ),
    Kind.HANG: (
        "hung, and was stopped after {seconds:g} seconds",
        "find what it waits for; if it is only slow, raise `runtime-timeout`",
    ),
    Kind.OTHER: ("failed", "start from the output above, and repeat it in an empty environment"),
}


class ArtifactRun(NamedTuple):
    """One artifact on one machine. It turns what was observed there into faults."""

    artifact: str
    host: str
    macos: MacOS | None  # None where the run is no evidence about a Mac
    plan: Plan | None
    settings: Settings

    def failure(self, seen: Observation, failure: Failure) -> Fault[Explanation]:
        kind, subject = failure.cause
        happened, advice = _WORDING[kind]
        happened = happened.format(subject=subject, seconds=self.settings.runtime_timeout).strip()
        step, culprit = seen.step, seen.culprit
        inside = culprit and culprit.target != step.target
        where = f", while loading {culprit.target}" if culprit and inside else ""
        details = (
            Detail("on", self.host),
            Detail("command", step.target if step.action == "test" else ""),
            Detail("error", ending(failure.message) or _how_it_ended(failure.status)),
            Detail("output", ending(failure.output)),
        )
        # A missing library or symbol is one cause, however many modules meet it.
        shared = subject and kind not in UNCATCHABLE
        module = "" if shared or step.action == "test" else (culprit or step).target
        words = Explanation(f"{_doing(step)} {happened}{where}", sentence(advice), details)
        symbols = (subject,) if kind is Kind.NO_SYMBOL and subject else ()
        return self._fault(seen, (kind.name, basename(subject), module), words, symbols=symbols)

    def loan(
        self, seen: Observation, images: Sequence[str], *, beside_declared: bool
    ) -> Fault[Explanation]:
        """The fault for a step that worked, but with libraries that only this machine has."""
        words = Explanation(
            f"{_doing(seen.step)} loaded {count(len(images), 'library', 'libraries')} from outside "
            f"the artifact and the system, such as {images[0]}",
            "Ship it in the artifact. If users are told to install it, list it under "
            "`external-libraries` in the config file.",
            details=(Detail("on", self.host), Detail("loaded", "\n".join(images))),
        )
        doubts = (RunDoubt.BROUGHT_ALONG,) * beside_declared
        return self._fault(seen, ("borrowed", basename(images[0])), words, doubts=doubts)

    def _fault(
        self, seen: Observation, cause: tuple[str, ...], words: Explanation, **fields: Any
    ) -> Fault[Explanation]:
        path, settings = (seen.culprit and seen.culprit.path) or seen.step.path, self.settings
        # What really failed counts on any macOS that the user has not ruled out.
        gate, routes = MacOSRange(), []
        if seen.step.action != "test":
            gate = MacOSRange(settings.min_macos or gate.first, settings.max_macos)
            routes.append(Route(seen.step.path, tuple(filter(None, [self._doubt(seen)]))))
        return Fault(
            "runtime-failure",
            cause,
            words,
            artifact=self.artifact,
            paths=(path,) if path else (),
            routes=tuple(routes),
            macos=(MacOSRange(self.macos, self.macos),) if self.macos else EVERY_MACOS,
            gate=gate,
            evidence="observed",
            **fields,
        )

    def _doubt(self, seen: Observation) -> RunDoubt | None:
        if seen.doubt or seen.step.main:
            return seen.doubt
        may_go_unused = seen.step.optional or self._may_go_unused(seen)
        return RunDoubt.LOADS_WITHOUT_IT if may_go_unused else None

    def _may_go_unused(self, seen: Observation) -> bool:
        entries = self.plan.entries if self.plan else ()
        entry = next((entry for entry in entries if entry.file.name == seen.step.path), None)
        if not (self.plan and entry):
            return False
        usage = self.plan.usage(entry)
        if seen.failure and seen.failure.cause.kind in UNCATCHABLE:
            return usage in (Usage.FOREIGN, Usage.OPTIONAL)
        # Code that opens it later may first load the library that it lacked here.
        return usage is not Usage.CERTAIN


def _doing(step: Step) -> str:
    return "the test command" if step.action == "test" else f"{_ACTIONS[step.action]} {step.target}"


def _how_it_ended(status: int | None) -> str:
    if status is None:
        return ""
    return signal_name(-status) if status < 0 else f"exit status {status}"


def ending(text: str) -> str:
    """The last lines of some output, short enough to show."""
    ending = "\n".join([line for line in text.splitlines() if line.strip()][-_SHOWN_LINES:])
    if len(ending) <= _SHOWN_CHARACTERS:
        return ending
    return f"{ending[: _SHOWN_CHARACTERS // 2]} … {ending[-_SHOWN_CHARACTERS // 2 :]}"
