"""One package as the rules see it: what its loaders predict, and a way to report a fault in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.links import LinkDoubt
from mac_artifact_check._ecosystems.ecosystem import Ecosystem
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._faults import Explanation, Fault, Route
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.plan import EntryPoint, Opening, Plan, Usage, usage_of
from mac_artifact_check._loaders.prediction import Prediction
from mac_artifact_check._loaders.symbols import Binder, Unbound
from mac_artifact_check._remedy.edits import Container, Sign
from mac_artifact_check._settings import Settings
from mac_artifact_check._versions import FIRST_ARM64, MacOS, MacOSRange

if TYPE_CHECKING:
    from mac_artifact_check._loaders.apps.signed_code import SignedCode

_Data = TypeVar("_Data")
_INSIDE = "!/"  # between an archive's path and its member's


@dataclass(eq=False)
class Inspection:
    artifact: str  # its id in the report
    prediction: Prediction
    settings: Settings
    packed_as: File | None = None  # the member of the artifact that this package is, if it is one
    _openings: dict[str, Opening] = field(default_factory=dict)
    _routes: dict[str, tuple[Route, ...]] = field(default_factory=dict)

    @property
    def plan(self) -> Plan:
        return self.prediction.plan

    @property
    def package(self) -> Package:
        return self.plan.package

    @property
    def ecosystem(self) -> Ecosystem:
        return ecosystem_of(self.package)

    @property
    def oldest_claimed(self) -> MacOS:
        return self.package.claims.min_macos or FIRST_ARM64

    @property
    def gate(self) -> MacOSRange:
        return self.settings.gate(self.package.claims.min_macos)

    @cached_property
    def signed_code(self) -> "SignedCode":
        """Its apps and signatures. Most packages have no need of this, and never import it."""
        from mac_artifact_check._loaders.apps.signed_code import SignedCode

        return SignedCode(self.package, self.plan.programs(), self.settings)

    def opening(self, entry: EntryPoint) -> Opening:
        if entry.file.path not in self._openings:
            opening = self.plan.opening(entry)
            skipped = entry.file.path in self.prediction.passed_over
            if skipped and opening in (Usage.UNMENTIONED, Usage.NAMED):
                opening = LinkDoubt.PASSED_OVER
            self._openings[entry.file.path] = opening
        return self._openings[entry.file.path]

    def usage(self, entry: EntryPoint) -> Usage:
        return usage_of(self.opening(entry))

    def file_usage(self, file: File) -> Usage:
        """The surest usage among the entry points that reach the file."""
        usages = (self.usage(load.entry) for load in self.prediction.loads_of(file))
        return max(usages, default=Usage.FOREIGN)

    @cached_property
    def unbound(self) -> list[Unbound]:
        """The imports that fail on some macOS."""
        return list(Binder(self.prediction).unbound())

    @cached_property
    def named_file_loads(self) -> bool:
        """Whether something loads that the package's code is seen to open."""
        loads = self.prediction.loads
        return any(load.succeeds and self.usage(load.entry) >= Usage.NAMED for load in loads)

    def route(self, entry: EntryPoint, *more: Doubt | None) -> Route:
        """The way in through this entry point, with the plan's doubt about it and any `more`."""
        asks = self.plan.may_be_doubted(entry) or entry.file.path in self.prediction.passed_over
        opening = self.opening(entry) if asks else None
        doubts = (each for each in (opening, *more) if isinstance(each, Doubt))
        return Route(self.printed(entry.file.name), tuple(doubts))

    def routes(self, file: File) -> tuple[Route, ...]:
        if file.path not in self._routes:
            loads = self.prediction.loads_of(file)
            self._routes[file.path] = tuple(self.route(load.entry) for load in loads)
        return self._routes[file.path]

    def printed(self, name: str) -> str:
        """A file's name as the report prints it."""
        return f"{self.packed_as.name}{_INSIDE}{name}" if self.packed_as else name

    def locate(self, member: str) -> tuple[Container, str]:
        """A member as an edit names it: the archives that lead to it, and its name in the last."""
        *inner, name = member.split(_INSIDE)
        return (*([self.packed_as.member] if self.packed_as else ()), *inner), name

    def sign(self, file: File) -> Sign:
        has_certificate = bool(file.image and file.image.signature.has_certificate)
        return Sign(*self.locate(file.member), has_certificate)

    def fault(
        self,
        rule: str,
        file: File,
        explain: Callable[[Sequence[Fault[_Data]]], Explanation],
        data: _Data,
        cause: tuple[str, ...] = (),
        **fields: Any,
    ) -> Fault[_Data]:
        """A fault in one file. Unless `routes` is given, it is as sure as the file is to load."""
        load = next(iter(self.prediction.loads_of(file)), None)
        if "routes" not in fields:
            # Routes may take reading the package's code, and cannot change what is harmless.
            is_harmless = any(each.is_harmless for each in fields.get("doubts", ()))
            fields["routes"] = () if is_harmless else self.routes(file)
        if "chain" not in fields:
            fields["chain"] = load.chain(file) if load else (file.name,)
        place = self._place([file.name], load.entry.component if load else "")
        return Fault(rule, cause, data, explain, **place._asdict(), **fields)

    def package_fault(
        self,
        rule: str,
        cause: tuple[str, ...],
        words: Explanation,
        names: Sequence[str] = (),
        component: str = "",
        **fields: Any,
    ) -> Fault[Explanation]:
        """A fault that is worded by itself, and does not depend on which files are loaded."""
        return Fault(rule, cause, words, **self._place(names, component)._asdict(), **fields)

    def _place(self, names: Sequence[str], component: str) -> "_Place":
        outer = self.packed_as.name if self.packed_as else ""
        paths = tuple(map(self.printed, names)) or tuple(filter(None, [outer]))
        return _Place(self.artifact, paths, component or outer, self.package.claims.min_macos)


class _Place(NamedTuple):
    artifact: str
    paths: tuple[str, ...]
    component: str
    claimed_macos: MacOS | None
