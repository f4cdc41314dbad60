"""Downloads, opens and judges a project's packages. Downloads go on while others are judged."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from dataclasses import replace
from typing import Any, NamedTuple

from mac_artifact_check import __version__
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._errors import CheckError
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.detect import open_file
from mac_artifact_check._formats.package import Origin, Package
from mac_artifact_check._gaps import Unchecked
from mac_artifact_check._locks.registries import Registries, UnusablePinError
from mac_artifact_check._locks.selection import Choice, Selection
from mac_artifact_check._model import Artifact, NotChecked
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._pipeline.judge import judge
from mac_artifact_check._policy.for_users import concerns_users
from mac_artifact_check._rules.releases.products import natives_of
from mac_artifact_check._sources.purl import UnknownPackageError
from mac_artifact_check._sources.resolution import LocalFile

# The lock itself says which platform packages are installed, and an empty one hides nothing.
_ANSWERED = (Unchecked.PLATFORM_PACKAGE, Unchecked.NO_NATIVE_CODE)


class PackageResult(NamedTuple):
    faults: Sequence[Fault[Any]] = ()
    gaps: Sequence[NotChecked] = ()
    artifact: Artifact | None = None  # None if it was not opened
    checked: bool = True


def gap_for(choice: Choice, failure: CheckError) -> NotChecked:
    """A mirror that lacks a version is no failure: private packages look the same."""
    if isinstance(failure, UnusablePinError):
        return NotChecked(choice.id, str(failure))
    if isinstance(failure, UnknownPackageError):
        return NotChecked(choice.id, "The configured registry does not have it.")
    return NotChecked(choice.id, str(failure), fatal=True)


class PackageJudge:
    def __init__(
        self,
        selection: Selection,
        beside: Intake,
        registries: Registries,
        context: Context,
        threads: Executor,
    ) -> None:
        self._selection, self._registries = selection, registries
        self._context, self._threads = context, threads
        self._settings = replace(registries.settings, fetch_dependencies=False, lockstep=())
        around = (Opened("", None, each, "") for each in selection.project.surroundings)
        self._beside = [*beside.files, *around]
        self._downloads: dict[str, Future[LocalFile | None]] = {}
        self._kept: dict[str, Opened] = {}  # those that another package may need

    def judge(self, choices: Sequence[Choice]) -> dict[str, PackageResult]:
        """Each package is judged alone, and with others only if that leaves a fault."""
        results = {choice.id: PackageResult() for choice in choices}
        pending = {self._download(each): each for each in choices if not self._is_plain(each)}
        jars, doubtful = [], []
        for download in as_completed(pending):
            choice = pending[download]
            opened, results[choice.id] = self._open(choice)
            if opened and ecosystem_of(opened.package).on_class_path:
                jars.append(choice)
            elif opened:
                result = results[choice.id] = self._judged([opened], [])[choice.id]
                if result.faults:
                    doubtful.append(choice)
                elif not (result.gaps or natives_of(opened.package)):
                    self._registries.cache.note(_plain(choice))
                    del self._kept[choice.id]
        class_path = [self._kept[each.id] for each in choices if each in jars]
        results |= self._judged(class_path, []) if jars else {}
        if jars and len(choices) < len(self._selection.choices[jars[0].python]):
            doubtful += [each for each in jars if results[each.id].faults or results[each.id].gaps]
        for choice in doubtful:
            results[choice.id] = self._in_company(choice)
        return results

    def alone(self, choice: Choice) -> PackageResult:
        """The result for a file that is not in the project, such as another version."""
        opened, result = self._open(choice)
        self._kept.pop(choice.id, None)
        return self._judged([opened], [])[choice.id] if opened else result

    def _in_company(self, choice: Choice) -> PackageResult:
        """First with its relatives, which are fetched if need be, and then with the whole tree."""
        opened = self._kept[choice.id]
        requirements = ecosystem_of(opened.package).requirements(opened.package)
        relatives = self._selection.relatives(choice, [each.name for each in requirements])
        for each in relatives:
            self._download(each)
        near = list(filter(None, (self._open(each)[0] for each in relatives)))
        result = self._judged([opened], near)[choice.id]
        taken = {each.pin.name for each in (choice, *relatives)}
        tree = self._selection.choices[choice.python]
        far = [self._kept[c.id] for c in tree if c.id in self._kept and c.pin.name not in taken]
        if far and any(fault.libraries or fault.symbols for fault in result.faults):
            rules = {fault.rule for fault in result.faults} | {"missing-symbol"}
            result = self._judged([opened], [*near, *far])[choice.id]
            result = result._replace(faults=[each for each in result.faults if each.rule in rules])
        installed = {each.pin.name for each in tree}
        unasked = {each.name for each in requirements if each.optional} - installed
        faults = [f for f in result.faults if not (f.awaits and unasked.issuperset(f.awaits))]
        return result._replace(faults=faults)

    def _judged(self, files: list[Opened], others: list[Opened]) -> dict[str, PackageResult]:
        beside = Intake([*others, *self._beside])
        assessment = judge(Intake(files), beside, self._settings, self._context)
        faults = [fault for ruling in assessment.rulings for fault in ruling.faults]
        return {
            file.id: PackageResult(
                [f for f in faults if f.artifact == file.id and concerns_users(f, self._settings)],
                list(_gaps(assessment, file)),
                artifact,
            )
            for file, artifact in zip(files, assessment.report.artifacts, strict=True)
        }

    def _is_plain(self, choice: Choice) -> bool:
        return bool(_plain(choice)) and self._registries.cache.knows(_plain(choice))

    def _download(self, choice: Choice) -> Future[LocalFile | None]:
        if choice.id not in self._downloads:
            self._downloads[choice.id] = self._threads.submit(self._fetch, choice)
        return self._downloads[choice.id]

    def _fetch(self, choice: Choice) -> LocalFile | None:
        if not choice.file or choice.pin in self._selection.project.installed:
            return None
        return self._registries.fetch(choice.pin, choice.file)

    def _open(self, choice: Choice) -> tuple[Opened | None, PackageResult]:
        """The package, or else None and the reason."""
        if choice.id in self._kept:
            return self._kept[choice.id], PackageResult()
        gaps: list[NotChecked] = []
        with contained(choice.id, gaps):
            try:
                file = self._download(choice).result()
            except CheckError as failure:
                return None, PackageResult(gaps=[gap_for(choice, failure)], checked=False)
            package = self._selection.project.installed.get(choice.pin)
            if package := package or (file and self._unpack(file)):
                self._kept[choice.id] = Opened(choice.id, file and file.sha256, package, "")
        return self._kept.get(choice.id), PackageResult(gaps=gaps, checked=not gaps)

    def _unpack(self, file: LocalFile) -> Package:
        origin = Origin(
            file.path, file.name, file.has_modes, file.project, file.version, file.classifier
        )
        return open_file(origin, self._context)


def _plain(choice: Choice) -> str:
    """The fact that a file holds nothing to check, or nothing if the lock gives no hash for it."""
    digests = (choice.file.digest,) if choice.file and choice.file.digest else choice.pin.digests
    return f"{__version__} found no native code in {choice.id} {digests}" if digests else ""


def _gaps(assessment: Assessment, file: Opened) -> Iterator[NotChecked]:
    yield from (g for g in assessment.report.not_checked if g.fatal and g.artifact == file.id)
    yield from (NotChecked(file.id, reason) for reason in file.package.not_checked)
    plan = assessment.plans.get(file.id)
    for gap in plan.gaps if plan else ():
        if gap.kind not in _ANSWERED:
            yield NotChecked(file.id, str(gap))
