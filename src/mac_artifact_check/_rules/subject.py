"""One package under judgement, and the severity policy that the rules share."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.plan import EntryPoint, Plan, Usage
from mac_artifact_check._loaders.prediction import Prediction
from mac_artifact_check._model import Finding, Severity
from mac_artifact_check._rules.rule import fingerprint
from mac_artifact_check._settings import Settings
from mac_artifact_check._versions import EVERY_MACOS, FIRST_ARM64, MacOSRange, within

_Data = TypeVar("_Data")
_CEILINGS: dict[Usage, Severity] = {Usage.FOREIGN: "note", Usage.OPTIONAL: "warning"}


def matches(path: str, globs: Iterable[str]) -> bool:
    """A glob may give the whole path, its last parts, or a folder that holds it."""
    patterns = (glob.strip().removeprefix("./").removeprefix("**/").rstrip("/") for glob in globs)
    return any(fnmatchcase(f"/{path}/", f"*/{pattern.lstrip('/')}/*") for pattern in patterns)


class Fault(NamedTuple, Generic[_Data]):
    """One file's share of a finding. Faults with the same cause are reported together."""

    file: File
    severity: Severity
    cause: tuple[str, ...]
    data: _Data
    macos: tuple[MacOSRange, ...] = EVERY_MACOS


class Subject:
    def __init__(self, artifact: str, plan: Plan, settings: Settings) -> None:
        self.artifact, self.plan, self.settings = artifact, plan, settings
        self.package, plan.limits = plan.package, settings.limits
        self.prediction = Prediction(plan)
        self.claimed = MacOSRange(self.package.claims.min_macos or FIRST_ARM64)
        self.gate = settings.gate(self.package.claims.min_macos)
        self._usage: dict[str, Usage] = {}
        self._file_usage: dict[str, Usage] = {}
        self.absent_providers = cache(plan.absent_providers)

    def usage(self, entry: EntryPoint) -> Usage:
        if entry.file.path not in self._usage:
            declared = self.declared_usage(entry.file)
            self._usage[entry.file.path] = self.plan.usage(entry) if declared is None else declared
        return self._usage[entry.file.path]

    def declared_usage(self, file: File) -> Usage | None:
        if matches(file.name, self.settings.required):
            return Usage.CERTAIN
        return Usage.OPTIONAL if matches(file.name, self.settings.optional) else None

    def file_usage(self, file: File) -> Usage:
        """The surest usage among the entry points that reach the file."""
        if file.path not in self._file_usage:
            self._file_usage[file.path] = self._surest_usage(file)
        return self._file_usage[file.path]

    def _surest_usage(self, file: File) -> Usage:
        if (declared := self.declared_usage(file)) is not None:
            return declared
        usages = (self.usage(load.entry) for load in self.prediction.loads_of(file))
        return max(usages, key=lambda usage: (usage not in _CEILINGS, usage), default=Usage.FOREIGN)

    @cached_property
    def named_file_loads(self) -> bool:
        """Whether something loads that the package's code is seen to open."""
        loads = self.prediction.loads
        return any(load.succeeds and self.usage(load.entry) >= Usage.NAMED for load in loads)

    def weigh(self, usage: Usage, macos: Sequence[MacOSRange] = EVERY_MACOS) -> Severity:
        """The severity of a sure failure, on these versions, of a file with this usage."""
        if usage is Usage.FOREIGN or not within(macos, self.claimed):
            return "note"
        return _CEILINGS.get(usage, "error") if within(macos, self.gate) else "warning"

    def component(self, file: File) -> str:
        return next((load.entry.component for load in self.prediction.loads_of(file)), "")

    def chain(self, file: File) -> tuple[str, ...]:
        return next((load.chain(file) for load in self.prediction.loads_of(file)), (file.name,))

    def group(self, rule: str, faults: Iterable[Fault[_Data]]) -> list[list[Fault[_Data]]]:
        """One list a finding. Ignored files go apart, so that ignoring one hides no other."""
        ignored = [each.path for each in self.settings.ignore if each.rule == rule]
        groups: dict[Hashable, list[Fault[_Data]]] = defaultdict(list)
        for fault in faults:
            apart = self.component(fault.file), matches(fault.file.name, ignored)
            groups[fault.severity, fault.cause, fault.macos, apart].append(fault)
        return list(groups.values())

    def finding(self, rule: str, faults: Sequence[Fault[_Data]], **fields: Any) -> Finding:
        first = faults[0]
        component = self.component(first.file)
        defaults: dict[str, Any] = {
            "paths": tuple(dict.fromkeys(fault.file.name for fault in faults)),
            "macos": within(first.macos, self.claimed) or first.macos or EVERY_MACOS,
            "chain": self.chain(first.file),
        }
        if first.macos == EVERY_MACOS:
            defaults["macos"] = EVERY_MACOS
        return Finding(
            rule=rule,
            severity=first.severity,
            artifact=self.artifact,
            component=component,
            fingerprint=fingerprint(rule, first.severity, component, *first.cause),
            **defaults | fields,
        )
