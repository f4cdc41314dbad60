"""Applies the rules to a project's packages, with as few others beside each as it needs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from mac_artifact_check import __version__
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.loadable import has_scripts_or_static_libraries
from mac_artifact_check._formats.package import Content, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._locks.selection import Choice, Selection
from mac_artifact_check._model import Artifact, NotChecked
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.hollow import hollow_faults
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._pipeline.judge import judge
from mac_artifact_check._pipeline.project.shelf import Shelf
from mac_artifact_check._policy.for_users import concerns_users
from mac_artifact_check._rules.releases.hollow import NO_PROGRAM
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import Cache
from mac_artifact_check._text import listing

# The lock itself says which platform packages are installed. An empty one gets a warning.
_ANSWERED = (Unchecked.PLATFORM_PACKAGE, Unchecked.NO_NATIVE_CODE)
# conda builds metapackages for each platform, and a Maven library keeps its code in classifiers.
_OFTEN_EMPTY = ("conda", "maven")
# No other package can mend these.
_IN_THE_FILE_ITSELF = ("wrong-arch", "bad-signature", "malformed-binary", "min-os")
_SEEKS_ANYWHERE = ("unresolved-library", "missing-symbol")
_IN_ANOTHER_JAR = (
    Unchecked.NO_LOADER,
    Unchecked.LOADER_NOT_UNDERSTOOD,
    Unchecked.LIBRARY_NOT_GIVEN,
)


class PackageResult(NamedTuple):
    faults: Sequence[Fault[Any]] = ()
    gaps: Sequence[NotChecked] = ()
    artifact: Artifact | None = None  # None if no rule was applied in this run
    wants_company: bool = False  # other packages may remove a fault or close a gap


class PackageJudge:
    def __init__(
        self,
        selection: Selection,
        shelf: Shelf,
        beside: Intake,
        settings: Settings,
        context: Context,
    ) -> None:
        self._selection, self._shelf, self._context = selection, shelf, context
        self._settings = replace(settings, fetch_dependencies=False, lockstep=())
        self._cache = Cache(settings)
        around = (Opened("", None, each, "") for each in selection.project.surroundings)
        self._beside = [*beside.files, *around]

    def judge(self, choices: Sequence[Choice]) -> dict[str, PackageResult]:
        """Judge each package alone, and again with others if they might change the result.

        Judging the whole tree at once would hold every package in memory, and for jars it would
        search every class once for each way of putting them on a class path.
        """
        results = {choice.id: PackageResult() for choice in choices}
        unknown = [each for each in choices if not self._was_sound(each)]
        # Native wheels take longest, and the last one to start would leave a core idle.
        unknown.sort(key=lambda each: each.id.endswith("-any.whl"))
        for choice, opened in self._shelf.arrivals(unknown):
            results[choice.id] = self._by_itself(choice, opened)
            if not (results[choice.id].faults or results[choice.id].gaps):
                self._note_sound(choice)
            self._shelf.put_away(choice)
        for choice in choices:
            if results[choice.id].wants_company:
                results[choice.id] = self._in_company(choice)
        return results

    def alone(self, choice: Choice) -> PackageResult | None:
        """The result for a file that is not in the project, such as another version."""
        files = self._shelf.take([choice])
        self._shelf.put_away(choice)
        return self._by_itself(choice, files[0]) if files else None

    def _by_itself(self, choice: Choice, file: Opened) -> PackageResult:
        result = PackageResult() if _is_pure_python(file.package) else self._judged(file, [])
        may_be_empty = choice.pin.registry in _OFTEN_EMPTY or not file.package.claims.arm64
        if result.faults or result.gaps or may_be_empty:
            return result
        gaps: list[NotChecked] = []
        with contained(file.id, gaps):
            faults = hollow_faults(file, Intake([file]), self._context)
            empty = [fault for fault in faults if fault.cause == NO_PROGRAM]
            if empty and not has_scripts_or_static_libraries(file.package):
                return result._replace(faults=empty)
        return result._replace(gaps=gaps)

    def _in_company(self, choice: Choice) -> PackageResult:
        """With its relatives, and with the whole tree if a library or symbol is still missing."""
        [opened] = self._shelf.take([choice])
        requirements = ecosystem_of(opened.package).requirements(opened.package)
        relatives = self._selection.relatives(choice, [each.name for each in requirements])
        near = self._shelf.take(relatives)
        result = self._judged(opened, near)
        tree = self._selection.choices[choice.python]
        rules = {fault.rule for fault in result.faults}
        if rules.intersection(_SEEKS_ANYWHERE):
            taken = {each.pin.name for each in (choice, *relatives)}
            alike = (each for each in tree if each.pin.registry == choice.pin.registry)
            far = self._shelf.take(each for each in alike if each.pin.name not in taken)
            result = self._judged(opened, [*near, *far])
            rules.update(_SEEKS_ANYWHERE)  # unrelated packages may never share a process
        unasked = {each.name for each in requirements if each.optional}
        unasked -= {each.pin.name for each in tree}
        faults = [
            fault
            for fault in result.faults
            if fault.rule in rules and not (fault.awaits and unasked.issuperset(fault.awaits))
        ]
        return result._replace(faults=faults)

    def _judged(self, file: Opened, others: list[Opened]) -> PackageResult:
        beside = Intake([*others, *self._beside])
        assessment = judge(Intake([file]), beside, self._settings, self._context)
        rulings = (each for each in assessment.rulings if each.finding.artifact == file.id)
        faults = [f for each in rulings for f in each.faults if concerns_users(f, self._settings)]
        plan = assessment.plans.get(file.id)
        unanswered = [gap for gap in (plan.gaps if plan else ()) if gap.kind not in _ANSWERED]
        gaps = [g for g in assessment.report.not_checked if g.fatal and g.artifact == file.id]
        reasons = (*file.package.not_checked, *map(self._worded, unanswered))
        gaps += [NotChecked(file.id, reason) for reason in reasons]
        wants_company = any(gap.packages or gap.kind in _IN_ANOTHER_JAR for gap in unanswered)
        wants_company |= any(fault.rule not in _IN_THE_FILE_ITSELF for fault in faults)
        return PackageResult(faults, gaps, assessment.report.artifacts[0], wants_company)

    def _worded(self, gap: Gap) -> str:
        """The usual advice, `--with`, is wrong for a package that the project already has."""
        every = self._selection.every() if gap.packages else ()
        failed = {each.pin.name for each in every if each.id in self._shelf.failures}
        if not (names := [name for name in gap.packages if name in failed]):
            return str(gap)
        return f"What it needs from {listing(names)}, which could not be fetched."

    def _was_sound(self, choice: Choice) -> bool:
        return bool(choice.digests) and self._cache.knows(self._soundness(choice))

    def _note_sound(self, choice: Choice) -> None:
        if choice.digests and not self._beside:
            self._cache.note(self._soundness(choice))

    def _soundness(self, choice: Choice) -> str:
        """The fact that this file alone had no fault, with all that the verdict depends on."""
        chosen = self._settings
        files = (chosen.required, chosen.optional, chosen.external_libraries)
        terms = (chosen.min_macos, chosen.max_macos, chosen.signing, *files)
        return f"{__version__} passed {choice.id} {choice.digests} with {terms}"


def _is_pure_python(package: Package) -> bool:
    """No rule can fault it for its user, and evaluating its code would be most of the cost."""
    return ecosystem_of(package).built_per_python and not any(
        file.content is not Content.OTHER or file.path.endswith((".so", ".dylib"))
        for file in package.files.values()
        if file.content is not Content.PE or file.path.endswith((".pyd", ".dll"))
    )
