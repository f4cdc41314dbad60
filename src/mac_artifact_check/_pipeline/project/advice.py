"""Asks the registries what a project could do about each fault."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from mac_artifact_check._errors import CheckError
from mac_artifact_check._faults import Fault
from mac_artifact_check._locks.alternatives import nearest, neighbours
from mac_artifact_check._locks.kinds import LockKind
from mac_artifact_check._locks.pins import Omission
from mac_artifact_check._locks.registries import Registries
from mac_artifact_check._locks.selection import Choice
from mac_artifact_check._locks.supply import has_unlocked_wheel
from mac_artifact_check._pipeline.project.packages import PackageJudge, PackageResult
from mac_artifact_check._policy.grade import grade
from mac_artifact_check._rules.projects import advice

_MOST_DOWNLOADS = 24  # of other versions, for one project
# A version with no Apple Silicon build at all is no remedy, even where that is only a warning.
_LACKS_A_BUILD = ("wrong-arch", "missing-artifact")


class Adviser:
    """Advice is a courtesy, so a registry that fails here costs only the advice."""

    def __init__(self, kind: LockKind, registries: Registries, packages: PackageJudge) -> None:
        self._kind, self._registries, self._packages = kind, registries, packages
        self._tried: dict[str, PackageResult | None] = {}

    def for_missing_wheel(self, choices: Sequence[Choice]) -> str:
        pin, python = choices[0].pin, choices[0].python
        with suppress(CheckError):
            if (
                python
                and (pin.files or pin.digests)
                and has_unlocked_wheel(pin, python, self._registries)
            ):
                return advice.relock_for_macs(pin, self._kind)
        return _joined(self._other_version(choices), advice.mark_for_other_systems(pin, self._kind))

    def for_files(self, choice: Choice, faults: Sequence[Fault[Any]], *, is_error: bool) -> str:
        formulas = advice.install_formulas(faults)
        if not choice.pin.is_package:
            return _joined(formulas, advice.FOR_UNLISTED_FILES)
        version = self._other_version([choice], [faults[0].rule]) if is_error else ""
        return _joined(version, formulas, advice.tell_publisher(choice.pin))

    def for_omission(self, omission: Omission) -> str:
        is_published = True
        with suppress(CheckError):
            build = replace(omission.parent, name=omission.name, version=omission.version)
            is_published = self._registries.has_npm_package(build)
        return advice.for_omission(omission, self._kind, is_published=is_published)

    def _other_version(self, choices: Sequence[Choice], rules: Collection[str] = ()) -> str:
        found, works = None, partial(self._works, {*rules, *_LACKS_A_BUILD})
        with suppress(CheckError, ValueError):
            found = nearest(*neighbours(choices, self._registries), works)
        return advice.use_version(choices[0].pin, found and found.pin.version, self._kind)

    def _works(self, rules: Collection[str], choice: Choice) -> bool:
        """Whether it has no error, and not even a warning from these rules.

        One that has no arm64 code and was not fully checked may only build or download it later.
        """
        if choice.id not in self._tried and len(self._tried) < _MOST_DOWNLOADS:
            self._tried[choice.id] = self._packages.alone(choice)
        result, settings = self._tried.get(choice.id), self._registries.settings
        return (
            result is not None
            and not any(gap.fatal for gap in result.gaps)
            and bool(not result.gaps or (result.artifact and result.artifact.arm64_files))
            and not any(
                fault.rule in rules or grade(fault, settings).severity == "error"
                for fault in result.faults
            )
        )


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
