"""Downloads the requirements that unverified links point to, and judges against each end."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from mac_artifact_check._errors import SourceError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Claims, Package, Requirement
from mac_artifact_check._loaders.symbols import Binder, Reason
from mac_artifact_check._model import Finding, NotChecked
from mac_artifact_check._pipeline.dependency_specs import NoSpecError, ends_of
from mac_artifact_check._pipeline.examine import Outcome
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import take_in
from mac_artifact_check._rules.links import absent_companions
from mac_artifact_check._rules.requirements import installs_beside, requirements_of, unmet
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._rules.version_mismatch import blame, spelled
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.purl import UnknownPackageError
from mac_artifact_check._sources.specs import resolve

Examine = Callable[[Sequence[Package]], Outcome]
Fetched = list[tuple[Requirement, Package]]
_OLDEST, _NEWEST = 0, -1
_MOST_STEPS = 5


class _Trial(NamedTuple):
    fetched: Fetched
    outcome: Outcome


class Fetcher:
    def __init__(self, settings: Settings, context: Context) -> None:
        self._settings, self._context = settings, context
        self._ends = cache(partial(ends_of, settings=settings))
        self._open = lru_cache(maxsize=8)(self._download)
        self.seen: list[Claims] = []  # of everything that an artifact was judged beside

    def examine(self, examine: Examine) -> Outcome:
        """`examine` judges one artifact with these packages added to its companions."""
        alone = examine(())
        gaps: list[NotChecked] = []
        trials = [self._try(_OLDEST, alone, examine, gaps)]
        user = alone.subject.package
        if gaps or any(len(self._ends(need, user)) > 1 for need, _ in trials[0].fetched):
            trials.append(self._try(_NEWEST, alone, examine, gaps))
        self.seen += (package.claims for trial in trials for _, package in trial.fetched)
        gaps += [gap for trial in trials for gap in trial.outcome.not_checked]
        return Outcome(trials[-1].outcome.subject, _findings(alone, trials), gaps)

    def _try(self, end: int, alone: Outcome, examine: Examine, gaps: list[NotChecked]) -> _Trial:
        """One link that resolves can bring the next to light, so this takes a few steps."""
        trial, asked = _Trial([], alone), {alone.subject.package.claims.project}
        for _ in range(_MOST_STEPS):
            needs = [(need, end) for need in _wanted(trial.outcome.subject, gaps)]
            if any(map(_is_unmet, trial.outcome.findings)):
                needs += [(need, end) for need in _parts(alone.subject.package)]
                needs += [(n, _NEWEST) for _, package in trial.fetched for n in _parts(package)]
            fetched = list(trial.fetched)
            for need, which in needs:
                if need.name not in asked:
                    asked.add(need.name)
                    fetched += [(need, p) for p in self._fetch(need, which, alone.subject, gaps)]
            if fetched == trial.fetched:
                break
            fetched = [*self._reconciled(fetched, end, alone.subject, gaps)]
            trial = _Trial(fetched, examine([package for _, package in fetched]))
        return trial

    def _reconciled(
        self, fetched: Fetched, end: int, subject: Subject, gaps: list[NotChecked]
    ) -> Iterator[tuple[Requirement, Package]]:
        """No installer would pair two wheels of which one rules the other out."""
        wheels = (package for _, package in fetched if package.format == "wheel")
        demands = [each for wheel in wheels for each in requirements_of(wheel) if not each.optional]
        for need, package in fetched:
            if stricter := unmet(demands, package):
                both = need._replace(versions=f"{need.versions},{stricter.versions}".strip(","))
                yield from ((need, each) for each in self._fetch(both, end, subject, gaps))
            else:
                yield need, package

    def _fetch(
        self, need: Requirement, end: int, subject: Subject, gaps: list[NotChecked]
    ) -> list[Package]:
        with contained(subject.artifact, gaps):
            try:
                spec = self._ends(need, subject.package)[end]
                fitting = [p for p in self._open(spec) if _fits(p, subject.package)]
                if not fitting:
                    raise NoSpecError(f"{display(spec)} has no build that installs beside it")
            except (NoSpecError, UnknownPackageError) as why:
                gaps.append(NotChecked(subject.artifact, f"{spelled(need)} was not fetched: {why}"))
            except SourceError as error:
                raise SourceError(f"cannot fetch {spelled(need)}: {error}") from None
            else:
                return fitting[:1]
        return []

    def _download(self, spec: str) -> list[Package]:
        resolve(spec, self._settings)  # raises for a version that was never published
        intake = take_in([spec], self._settings, self._context)
        if intake.failures:
            raise SourceError(f"{intake.failures[0].artifact}: {intake.failures[0].reason}")
        return [file.package for file in intake.judged]


def _fits(fetched: Package, user: Package) -> bool:
    """Only a conda spec leaves the Python open."""
    return user.format != "conda" or installs_beside(fetched, user)


def _providers(subject: Subject) -> Iterator[str]:
    """The absent packages that its links, and the symbols that nothing defines, point to."""
    yield from absent_companions(subject)
    unbound = Binder(subject.prediction).unbound()
    clues = {each.symbol.name for each in unbound if each.reason is Reason.NOWHERE}
    # A conda package's links into its prefix are taken on trust while a dependency is absent.
    images = (file.arm64 for file in subject.prediction.files if file.arm64)
    links = (link.name for image in images for link in image.links)
    if clues := clues.union(filter(subject.plan.host_provides, links)):
        yield from subject.absent_providers(tuple(sorted(clues)))


def _wanted(subject: Subject, gaps: list[NotChecked]) -> Iterator[Requirement]:
    """Only what the metadata declares: a name guessed from an import may be anyone's package."""
    names = list(_providers(subject))
    declared = requirements_of(subject.package) if names else ()
    for name in dict.fromkeys(names):
        lines = [each for each in declared if each.name == name]
        if binding := [each.versions for each in lines if not each.optional]:
            yield Requirement(name, ",".join(filter(None, binding)))
        elif lines:
            yield lines[0]
        elif subject.package.format == "wheel":
            reason = f"{name} was not fetched: the metadata does not require it."
            gaps.append(NotChecked(subject.artifact, reason))


def _parts(package: Package) -> list[Requirement]:
    """The requirements that a wheel is split into or from, as `foo-libs` is from `foo`."""
    stem = package.claims.project.partition("-")[0]
    needs = requirements_of(package) if package.format == "wheel" else ()
    return [need for need in needs if not need.optional and stem in need.name.split("-")]


def _is_unmet(finding: Finding) -> bool:
    return finding.rule in ("missing-symbol", "unresolved-library") and finding.severity != "note"


def _findings(alone: Outcome, trials: Sequence[_Trial]) -> list[Finding]:
    """What both ends show alike is reported once."""
    everywhere = set.intersection(*({f.fingerprint for f in t.outcome.findings} for t in trials))
    known = {finding.fingerprint for finding in alone.findings}
    findings: list[Finding] = []
    for fetched, outcome in trials:
        earlier = {(f.fingerprint, f.paths, f.symbols) for f in findings}
        for finding in outcome.findings:
            always = finding.fingerprint in everywhere
            if fetched and _depends_on_version(finding, always, finding.fingerprint in known):
                finding = blame(finding, fetched, at_every_end=always)
            if (finding.fingerprint, finding.paths, finding.symbols) not in earlier:
                findings.append(finding)
    return findings


def _depends_on_version(finding: Finding, at_every_end: bool, when_alone: bool) -> bool:
    """A library that no version supplies may never have been the requirement's to supply."""
    still_unverified = "--fetch-dependencies" in finding.advice
    if still_unverified or not _is_unmet(finding):
        return False
    return not at_every_end or (finding.rule == "missing-symbol" and not when_alone)
