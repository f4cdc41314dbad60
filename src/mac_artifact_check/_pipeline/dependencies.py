"""Judges a package beside the oldest and the newest version of the requirements that it links."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from mac_artifact_check._ecosystems.ecosystem import NoSpecError
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._errors import SourceError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Claims, Package, Requirement
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.dependency_blame import (
    Fetched,
    FetchTrial,
    combined_faults,
    unmet,
)
from mac_artifact_check._pipeline.dependency_pages import IndexPages
from mac_artifact_check._pipeline.examine import Examination
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import take_in
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.version_mismatch import spelled
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.purl import UnknownPackageError
from mac_artifact_check._sources.specs import resolve

Examine = Callable[[Sequence[Package]], Examination]
_OLDEST, _NEWEST = 0, -1
_MOST_STEPS = 5
_GUESSES_PER_STEP = 2


class Fetcher:
    def __init__(self, settings: Settings, context: Context, given: Sequence[Package]) -> None:
        self._settings, self._context = settings, context
        self._pages = IndexPages(settings, [p for p in given if ecosystem_of(p).built_per_python])
        self._ends = cache(lambda need, user: ecosystem_of(user).ends(need, user, settings))
        self._open = lru_cache(maxsize=8)(self._download)
        self.seen: list[Claims] = []  # of everything that an artifact was judged beside

    def examine(self, examine: Examine) -> Examination:
        """`examine` judges one artifact with these packages added to its companions."""
        alone = examine(())
        gaps: list[NotChecked] = []
        trials = [self._try(_OLDEST, alone, examine, gaps)]
        user = alone.inspection.package
        if gaps or any(len(self._ends(need, user)) > 1 for need, _ in trials[0].fetched):
            trials.append(self._try(_NEWEST, alone, examine, gaps))
        if untried := tuple(dict.fromkeys(name for trial in trials for name in trial.untried)):
            gap = Gap(Unchecked.NOT_TRIED, packages=untried)
            gaps.append(NotChecked(alone.inspection.artifact, str(gap)))
        self.seen += (package.claims for trial in trials for _, package in trial.fetched)
        gaps += [gap for trial in trials for gap in trial.outcome.not_checked]
        result = Examination(trials[-1].outcome.inspection, combined_faults(alone, trials), gaps)
        if alone.inspection.ecosystem.built_per_python:
            self._add_pages(result)
        return result

    def jars_for(
        self, plans: Mapping[str, Plan], gaps: list[NotChecked], *, own_group: bool
    ) -> list[Package]:
        """Downloads the jars that may hold the loaders and libraries that these plans lack."""
        from mac_artifact_check._pipeline.jar_dependencies import missing_jars

        jars: dict[Claims, Package] = {}
        for artifact, plan in plans.items():
            with contained(artifact, gaps):
                for each in missing_jars(plan, self._open, self._settings, own_group=own_group):
                    if isinstance(each, str):
                        gaps.append(NotChecked(artifact, each))
                    else:
                        jars[each.claims] = each
        self.seen += jars
        return list(jars.values())

    def _add_pages(self, result: Examination) -> None:
        artifact = result.inspection.artifact
        with contained(artifact, result.not_checked):
            for each in self._pages.judge(result.inspection):
                if isinstance(each, Gap):
                    result.not_checked.append(NotChecked(artifact, str(each)))
                else:
                    result.faults.append(each)

    def _try(
        self, end: int, alone: Examination, examine: Examine, gaps: list[NotChecked]
    ) -> FetchTrial:
        """One link that resolves can bring the next to light, so this takes a few steps."""
        trial, asked = FetchTrial([], alone), {alone.inspection.package.claims.project}
        for _ in range(_MOST_STEPS):
            needs = [(n, end) for n in _declared(_providers(trial.outcome), alone.inspection, gaps)]
            if unmet(trial.outcome):
                needs += [(need, end) for need in _parts(alone.inspection.package)]
                needs += [(n, _NEWEST) for _, package in trial.fetched for n in _parts(package)]
            if all(need.name in asked for need, _ in needs):
                guesses = _loaded_before(trial.outcome, asked)[:_GUESSES_PER_STEP]
                needs = [(need, end) for need in _declared(guesses, alone.inspection, gaps)]
            if not needs:
                break
            fetched = list(trial.fetched)
            for need, which in needs:
                if need.name not in asked:
                    asked.add(need.name)
                    fetched += [(need, p) for p in self._fetch(need, which, alone.inspection, gaps)]
            if fetched != trial.fetched:
                fetched = [*self._reconciled(fetched, end, alone.inspection, gaps)]
                trial = FetchTrial(fetched, examine([package for _, package in fetched]))
        return trial._replace(untried=_loaded_before(trial.outcome, asked))

    def _reconciled(
        self, fetched: Fetched, end: int, inspection: Inspection, gaps: list[NotChecked]
    ) -> Iterator[tuple[Requirement, Package]]:
        """No installer would pair two wheels of which one rules the other out."""
        demands = [each for _, package in fetched for each in _binding_requirements(package)]
        for need, package in fetched:
            if stricter := inspection.ecosystem.unmet(demands, package):
                both = need._replace(versions=f"{need.versions},{stricter.versions}".strip(","))
                yield from ((need, each) for each in self._fetch(both, end, inspection, gaps))
            else:
                yield need, package

    def _fetch(
        self, need: Requirement, end: int, inspection: Inspection, gaps: list[NotChecked]
    ) -> list[Package]:
        with contained(inspection.artifact, gaps):
            try:
                spec = self._ends(need, inspection.package)[end]
                suits = inspection.ecosystem.suits
                fitting = [p for p in self._open(spec) if suits(p, inspection.package)]
                if not fitting:
                    raise NoSpecError(f"{display(spec)} has no build that installs beside it")
            except (NoSpecError, UnknownPackageError) as why:
                gaps.append(
                    NotChecked(inspection.artifact, f"{spelled(need)} was not fetched: {why}")
                )
            except SourceError as error:
                raise SourceError(f"cannot fetch {spelled(need)}: {error}") from None
            else:
                return fitting[:1]
        return []

    def _download(self, spec: str) -> list[Package]:
        resolve(spec, self._settings)  # raises for a version that was never published
        intake = take_in([spec], replace(self._settings, exclude=()), self._context)
        if intake.failures:
            raise SourceError(f"{intake.failures[0].artifact}: {intake.failures[0].reason}")
        return [file.package for file in intake.judged]


def _providers(result: Examination) -> Iterator[str]:
    """The absent packages that its links, and the symbols that nothing defines, point to."""
    for fault in result.failing():
        yield from fault.awaits or ()
    # A conda package's links into its prefix are taken on trust while a dependency is absent.
    for gap in result.inspection.plan.gaps:
        if gap.kind is Unchecked.RUN_DEPENDENCIES:
            yield from gap.packages


def _loaded_before(result: Examination, asked: set[str]) -> list[str]:
    """The requirements not yet asked for that the code loads before a file that lacks something."""
    inspection = result.inspection
    opened = {route.opened for fault in unmet(result) for route in fault.routes}
    entries = (load.entry for load in inspection.prediction.loads if load.entry.file.name in opened)
    names = (name for each in entries for name in inspection.plan.requirements_loaded_before(each))
    return [name for name in dict.fromkeys(names) if name not in asked]


def _declared(
    wanted: Iterable[str], inspection: Inspection, gaps: list[NotChecked]
) -> Iterator[Requirement]:
    """Only what the metadata declares: a name guessed from an import may be anyone's package."""
    names = dict.fromkeys(wanted)
    declared = inspection.ecosystem.requirements(inspection.package) if names else ()
    for name in names:
        lines = [each for each in declared if each.name == name]
        if binding := [each.versions for each in lines if not each.optional]:
            yield Requirement(name, ",".join(filter(None, binding)))
        elif lines:
            yield lines[0]
        elif inspection.ecosystem.built_per_python:
            reason = f"{name} was not fetched: the metadata does not require it."
            gaps.append(NotChecked(inspection.artifact, reason))


def _binding_requirements(package: Package) -> list[Requirement]:
    """What a wheel always requires. Other ecosystems' ranges cannot be joined with a comma."""
    ecosystem = ecosystem_of(package)
    needs = ecosystem.requirements(package) if ecosystem.built_per_python else ()
    return [need for need in needs if not need.optional]


def _parts(package: Package) -> list[Requirement]:
    """The requirements that a wheel is split into or from, as `foo-libs` is from `foo`."""
    stem = package.claims.project.partition("-")[0]
    return [need for need in _binding_requirements(package) if stem in need.name.split("-")]
