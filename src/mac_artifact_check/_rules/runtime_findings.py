"""Words what failed in a real run as `runtime-failure` findings."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from posixpath import basename

from mac_artifact_check._loaders.plan import Plan, Usage
from mac_artifact_check._model import SEVERITIES, Detail, Finding
from mac_artifact_check._rules.rule import fingerprint
from mac_artifact_check._rules.runtime_failure import RULE
from mac_artifact_check._rules.subject import matches
from mac_artifact_check._runtime.observation import UNCATCHABLE, Failure, Kind, Observation, Step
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
    Kind.WRONG_ARCH: ("met code for another processor in {subject}", "build it for this one"),
    Kind.WRONG_PLATFORM: ("met {subject}, which is not built for this system", "rebuild that file"),
    Kind.BAD_SIGNATURE: (
        "was refused for the code signature of {subject}",
        "sign it again after the last step that changes it",
    ),
    Kind.MALFORMED: ("was refused for the structure of {subject}", "link it with current tools"),
    Kind.NOT_EXECUTABLE: ("was not allowed to start {subject}", "pack it with its executable bit"),
    Kind.NO_MODULE: ("could not find {subject}", "ship it, or declare what provides it"),
    Kind.NO_NATIVE: (
        "found no native library {subject}",
        "put the library where the loader looks for it",
    ),
    Kind.CRASH: ("crashed with {subject}", "repeat it under a debugger to see where"),
    Kind.KILLED: (
        "was killed with SIGKILL, as macOS does for a bad code signature and any system for "
        "want of memory",
        "run `codesign --verify` on what it loads, and sign again after the last change",
    ),
    Kind.HANG: (
        "hung, and was stopped after {seconds:g} seconds",
        "find what it waits for; if it is only slow, raise `runtime-timeout`",
    ),
    Kind.OTHER: ("failed", "start from the output above, and repeat it in a blank environment"),
}


@dataclass(frozen=True)
class Judge:
    """Turns one artifact's observations into findings."""

    artifact: str
    host: str
    macos: MacOS | None  # None where the run is no evidence about a Mac
    plan: Plan | None
    settings: Settings

    def excuse(self, seen: Observation) -> str:
        """Why what went wrong in this step is only a warning, if it is."""
        step = seen.step
        if step.action == "test" or matches(step.path, self.settings.required):
            return ""
        if matches(step.path, self.settings.optional):
            return "the config marks it optional"
        chosen = MacOSRange(self.settings.min_macos or MacOS(0), self.settings.max_macos)
        if self.macos and not chosen.covers(self.macos):
            return f"the gate leaves out macOS {self.macos}"
        if seen.doubt or step.main:
            return seen.doubt
        return "the package loads without it" if step.optional or self._may_go_unused(seen) else ""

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

    def is_declared(self, library: str) -> bool:
        """Whether users are told to install it. Homebrew's opt/ paths are links into Cellar/."""
        declared = self.settings.external_libraries
        resolved = [os.path.realpath(glob) for glob in declared if glob.startswith("/")]
        leaves = [basename(glob) for glob in declared if basename(glob).strip("*")[:1].isalpha()]
        return matches(library, [*declared, *resolved, *leaves])

    def failure(self, seen: Observation, failure: Failure) -> Finding:
        kind, subject = failure.cause
        happened, advice = _WORDING[kind]
        happened = happened.format(subject=subject, seconds=self.settings.runtime_timeout).strip()
        step, culprit = seen.step, seen.culprit
        inside = culprit and culprit.target != step.target
        where = f", while loading {culprit.target}" if culprit and inside else ""
        details = {
            "command": step.target if step.action == "test" else "",
            "error": _ending(failure.message),
            "output": _ending(failure.output),
        }
        # A missing library or symbol is one cause, however many modules meet it.
        shared = subject and kind not in UNCATCHABLE
        module = "" if shared or step.action == "test" else (culprit or step).target
        return self._finding(
            seen,
            f"{_doing(step)} {happened}{where}",
            (kind.name, basename(subject), module),
            details,
            advice,
            self.excuse(seen),
            symbols=(subject,) if kind is Kind.NO_SYMBOL and subject else (),
        )

    def loan(self, seen: Observation, images: Sequence[str]) -> Finding:
        """The step worked, but with libraries that only this machine has."""
        excuse = self.excuse(seen)
        if not excuse and any(map(self.is_declared, seen.borrowed)):
            excuse = "a library that users are told to install may bring it along"
        return self._finding(
            seen,
            f"{_doing(seen.step)} loaded {count(len(images), 'library', 'libraries')} from outside "
            f"the artifact and the system, such as {images[0]}",
            ("borrowed", basename(images[0])),
            {"loaded": "\n".join(images)},
            "ship it in the artifact; or, if users are told to install it, list it under "
            "`external-libraries` in the config",
            excuse,
        )

    def _finding(
        self,
        seen: Observation,
        message: str,
        cause: Sequence[str],
        details: dict[str, str],
        advice: str,
        excuse: str,
        symbols: tuple[str, ...] = (),
    ) -> Finding:
        path = (seen.culprit and seen.culprit.path) or seen.step.path
        lines = {"on": self.host, **details, "a warning as": excuse}
        return Finding(
            rule=RULE.id,
            severity="warning" if excuse else "error",
            artifact=self.artifact,
            message=message,
            fingerprint=fingerprint(RULE.id, *cause),
            paths=(path,) if path else (),
            symbols=symbols,
            macos=(MacOSRange(self.macos, self.macos),) if self.macos else EVERY_MACOS,
            details=tuple(Detail(label, text) for label, text in lines.items() if text),
            advice=sentence(advice),
            evidence="observed",
        )


def one_for_each_cause(findings: Sequence[Finding]) -> list[Finding]:
    merged: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        first = merged.setdefault(finding.fingerprint, finding)
        paths = tuple(dict.fromkeys([*first.paths, *finding.paths]))
        merged[finding.fingerprint] = replace(first, paths=paths)
    return list(merged.values())


def _doing(step: Step) -> str:
    return "the test command" if step.action == "test" else f"{_ACTIONS[step.action]} {step.target}"


def _ending(text: str) -> str:
    ending = "\n".join([line for line in text.splitlines() if line.strip()][-_SHOWN_LINES:])
    if len(ending) <= _SHOWN_CHARACTERS:
        return ending
    return f"{ending[: _SHOWN_CHARACTERS // 2]} … {ending[-_SHOWN_CHARACTERS // 2 :]}"
