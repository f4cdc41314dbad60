"""Judges opened packages, each with what is installed beside it, and starts the report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from mac_artifact_check._ecosystems.jars import plan_class_path
from mac_artifact_check._ecosystems.table import ecosystem_of
from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Package
from mac_artifact_check._gaps import Gap
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import NotChecked, Report
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.describe import describe
from mac_artifact_check._pipeline.examine import Examination, examine
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._policy.findings import rule_on
from mac_artifact_check._rules import version_mismatch
from mac_artifact_check._settings import Settings

if TYPE_CHECKING:
    from mac_artifact_check._pipeline.dependencies import Fetcher


def judge(inputs: Intake, beside: Intake, settings: Settings, context: Context) -> Assessment:
    fetcher = None
    if settings.fetch_dependencies:
        from mac_artifact_check._pipeline.dependencies import Fetcher

        fetcher = Fetcher(settings, context, [f.package for f in (*inputs.judged, *beside.judged)])
    judging = _Judging(inputs, beside, settings, fetcher)
    judging.class_path([f for f in inputs.judged if ecosystem_of(f.package).on_class_path])
    for file in inputs.judged:
        if not ecosystem_of(file.package).on_class_path:
            with contained(file.id, judging.gaps):
                judging.package(file)
    given = [file.package.claims for file in (*inputs.files, *beside.files)]
    fetched = fetcher.seen if fetcher else []
    for group in settings.lockstep:
        judging.add("", version_mismatch.check_lockstep(group, given, fetched))
    releases = dict.fromkeys(f"{claims.project} {claims.version}" for claims in fetched)
    report = replace(
        blank_report(settings),
        artifacts=tuple(map(describe, inputs.files)),
        not_checked=tuple(dict.fromkeys(judging.gaps)),
        notices=(f"Fetched and checked against {', '.join(releases)}.",) if releases else (),
    )
    return Assessment(report, (), judging.plans).with_rulings(rule_on(judging.faults, settings))


def blank_report(settings: Settings) -> Report:
    """A report that holds only the settings that it is judged by."""
    return Report(
        gate=settings.gate(),
        strict=settings.fail_on == "warning",
        only_new=settings.fail_on == "new",
        partial=settings.partial,
        expect=settings.expect,
        ignored_rules=tuple(each.rule for each in settings.ignore if each.path == "*"),
        config=settings.config_path,
    )


class _Judging:
    """Collects the faults, gaps and plans of one set of inputs."""

    def __init__(
        self, inputs: Intake, beside: Intake, settings: Settings, fetcher: "Fetcher | None"
    ) -> None:
        self._settings, self._fetcher = settings, fetcher
        self._companions = [file.package for file in beside.judged]
        self._by_project: dict[str, list[Package]] = defaultdict(list)
        for file in inputs.judged:
            self._by_project[file.package.claims.project].append(file.package)
        # Another platform's jar shows whether the loader was read right.
        skipped = (f for f in (*inputs.files, *beside.files) if f.package.skip_reason)
        self._witnesses = [file.package for file in skipped if file.package.files]
        self.faults: list[Fault[Any]] = []
        self.gaps: list[NotChecked] = []
        self.plans: dict[str, Plan] = {}

    def add(self, artifact: str, results: Iterable[Fault[Any] | Gap]) -> None:
        for result in results:
            if isinstance(result, Gap):
                self.gaps.append(NotChecked(artifact, str(result)))
            else:
                self.faults.append(result)

    def class_path(self, jars: Sequence[Opened]) -> None:
        plans, failures = self._plan_jars(jars)
        if failures and len(jars) > 1:
            # They are planned as one class path, so find the culprits and go on without them.
            alone = [(jar, self._plan_jars([jar])[1]) for jar in jars]
            self.gaps += [gap for _, failed in alone for gap in failed]
            jars = [jar for jar, failed in alone if not failed]
            plans, failures = self._plan_jars(jars)
        for own_group in (True, False):
            if self._fetcher and (
                more := self._fetcher.jars_for(plans, self.gaps, own_group=own_group)
            ):
                self._companions += more
                plans, failures = self._plan_jars(jars)
        self.gaps += failures
        for artifact, plan in plans.items():
            with contained(artifact, self.gaps):
                self._record(result := examine(artifact, plan, self._settings))
                if self._settings.partial:
                    from mac_artifact_check._rules.jars.coverage import excused_by_partial

                    self.add(artifact, excused_by_partial(result.inspection))

    def _plan_jars(self, jars: Sequence[Opened]) -> tuple[dict[str, Plan], list[NotChecked]]:
        failures: list[NotChecked] = []
        with contained("", failures):
            plans = plan_class_path([j.package for j in jars], self._companions + self._witnesses)
            return {jar.id: plan for jar, plan in zip(jars, plans, strict=True)}, []
        return {}, [failures[0]._replace(artifact=jar.id) for jar in jars]

    def package(self, file: Opened) -> None:
        package, ecosystem = file.package, ecosystem_of(file.package)
        if not ecosystem.holds_code:
            self.gaps += [NotChecked(file.id, gap) for gap in package.not_checked]
            return
        siblings = ecosystem.siblings(package, self._by_project)
        chosen = ecosystem.companions(package, siblings, self._companions)
        examine_with = partial(self._examine, file, chosen)
        self._record(self._fetcher.examine(examine_with) if self._fetcher else examine_with(()))
        named = [each for each in chosen if each in self._companions]
        required = siblings if ecosystem.built_per_python else ()
        self.add(file.id, version_mismatch.check_ranges(file.id, package, named, required))
        self.gaps += [NotChecked(file.id, gap) for gap in self._left_out(package, named)]
        jars = [jar for jar in package.nested if not jar.skip_reason]
        members = {each.name: each for each in package.files.values()} if jars else {}
        for plan in plan_class_path(jars, self._companions, package):
            self._record(examine(file.id, plan, self._settings, members[plan.package.origin.name]))

    def _examine(
        self, file: Opened, chosen: list[Package], fetched: Sequence[Package]
    ) -> Examination:
        plan = ecosystem_of(file.package).plan(file.package, [*chosen, *fetched])
        return examine(file.id, plan, self._settings)

    def _record(self, result: Examination) -> None:
        if not result.inspection.packed_as:
            self.plans[result.inspection.artifact] = result.inspection.plan
        self.faults += result.faults
        self.gaps += result.not_checked

    def _left_out(self, package: Package, chosen: Sequence[Package]) -> Iterator[str]:
        """Why some release among the companions had no part in judging this package."""
        ecosystem = ecosystem_of(package)
        if not ecosystem.installer_picks_build:
            return
        used = {each.claims.project: each.claims.version for each in chosen}
        alike = (each.claims for each in self._companions if ecosystem_of(each) is ecosystem)
        for project, version, *_ in alike:
            start = f"{project} {version}, given with --with, was not used"
            if project == package.claims.project:
                yield f"{start}: it is this same project."
            elif project not in used:
                yield f"{start}: it is for another Python."
            elif used[project] != version:
                yield f"{start}: version {used[project]} came first."
