"""Judges opened packages, each with what is installed beside it, and starts the report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Claims, Package
from mac_artifact_check._formats.wheel import read_requirements
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import Finding, NotChecked, Report
from mac_artifact_check._pipeline.describe import describe
from mac_artifact_check._pipeline.examine import Outcome, examine
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.intake import Intake, Opened
from mac_artifact_check._pipeline.planning import (
    companions_of,
    left_out,
    plan_class_path,
    plan_package,
)
from mac_artifact_check._rules import version_mismatch
from mac_artifact_check._rules.rule import fingerprint
from mac_artifact_check._settings import Settings


class Judgement:
    def __init__(
        self, inputs: Intake, beside: Intake, settings: Settings, context: Context
    ) -> None:
        self._settings = settings
        self._given = [file.package for file in inputs.judged]
        self._companions = [file.package for file in beside.judged]
        self._by_project: dict[str, list[Package]] = defaultdict(list)
        for package in self._given:
            self._by_project[package.claims.project].append(package)
        # Another platform's jar shows whether the loader was read right.
        skipped = (f for f in (*inputs.files, *beside.files) if f.package.skip_reason)
        self._witnesses = [file.package for file in skipped if file.package.files]
        self._fetcher = None
        if settings.fetch_dependencies:
            from mac_artifact_check._pipeline.dependencies import Fetcher

            self._fetcher = Fetcher(settings, context)
        self._findings: list[Finding] = []
        self._gaps: list[NotChecked] = []
        self.plans: dict[str, Plan] = {}  # by artifact id
        self._judge_jars([file for file in inputs.judged if file.package.format == "jar"])
        for file in inputs.judged:
            if file.package.format != "jar":
                with contained(file.id, self._gaps):
                    self._judge(file)
        fetched = self._fetcher.seen if self._fetcher else []
        self._judge_lockstep([f.package.claims for f in (*inputs.files, *beside.files)], fetched)
        releases = dict.fromkeys(f"{claims.project} {claims.version}" for claims in fetched)
        self.report = Report(
            artifacts=tuple(map(describe, inputs.files)),
            findings=tuple(self._findings),
            not_checked=tuple(dict.fromkeys(self._gaps)),
            notices=(f"Fetched and checked against {', '.join(releases)}.",) if releases else (),
            gate=settings.gate(),
            strict=settings.fail_on == "warning",
            partial=settings.partial,
            expect=settings.expect,
            ignored_rules=tuple(each.rule for each in settings.ignore if each.path == "*"),
            config=settings.config_path,
        )

    def _judge_jars(self, jars: Sequence[Opened]) -> None:
        plans, failures = self._plan_jars(jars)
        if failures and len(jars) > 1:
            # They are planned as one class path, so find the culprits and go on without them.
            alone = [(jar, self._plan_jars([jar])[1]) for jar in jars]
            self._gaps += [gap for _, failed in alone for gap in failed]
            plans, failures = self._plan_jars([jar for jar, failed in alone if not failed])
        self._gaps += failures
        for artifact, plan in plans.items():
            with contained(artifact, self._gaps):
                self._record(examine(artifact, plan, self._settings))

    def _plan_jars(self, jars: Sequence[Opened]) -> tuple[dict[str, Plan], list[NotChecked]]:
        failures: list[NotChecked] = []
        with contained("", failures):
            plans = plan_class_path([j.package for j in jars], self._companions + self._witnesses)
            return {jar.id: plan for jar, plan in zip(jars, plans, strict=True)}, []
        return {}, [failures[0]._replace(artifact=jar.id) for jar in jars]

    def _judge(self, file: Opened) -> None:
        package = file.package
        if package.format == "other":
            self._gaps += [NotChecked(file.id, gap) for gap in package.not_checked]
            return
        siblings = self._siblings(package)
        chosen = companions_of(package, siblings, self._companions)
        examine_with = partial(self._examine, file, chosen)
        self._record(self._fetcher.examine(examine_with) if self._fetcher else examine_with(()))
        named = [each for each in chosen if each in self._companions]
        self._findings += version_mismatch.check_ranges(file.id, package, named, siblings)
        self._gaps += [
            NotChecked(file.id, gap) for gap in left_out(package, named, self._companions)
        ]
        jars = [jar for jar in package.nested if not jar.skip_reason]
        for plan in plan_class_path(jars, self._companions, bundled=True):
            _, findings, gaps = examine(file.id, plan, self._settings)
            jar = plan.package.origin.name
            self._findings += [_within_jar(finding, jar) for finding in findings]
            self._gaps += [gap._replace(reason=f"{jar}: {gap.reason}") for gap in gaps]

    def _siblings(self, package: Package) -> list[Package]:
        """The other artifacts that may bear on it: for a wheel, only those that it requires."""
        if package.format != "wheel":
            return self._given
        required = read_requirements(package) if len(self._by_project) > 1 else ()
        names = dict.fromkeys(requirement.name for requirement in required)
        return [each for name in names for each in self._by_project.get(name, ())]

    def _examine(self, file: Opened, chosen: list[Package], fetched: Sequence[Package]) -> Outcome:
        return examine(file.id, plan_package(file.package, [*chosen, *fetched]), self._settings)

    def _record(self, outcome: Outcome) -> None:
        self.plans[outcome.subject.artifact] = outcome.subject.plan
        self._findings += outcome.findings
        self._gaps += outcome.not_checked

    def _judge_lockstep(self, given: Sequence[Claims], fetched: Sequence[Claims]) -> None:
        for group in self._settings.lockstep:
            findings, gaps = version_mismatch.check_lockstep(group, given, fetched)
            self._findings += findings
            self._gaps += gaps


def _within_jar(finding: Finding, jar: str) -> Finding:
    return replace(
        finding,
        paths=tuple(f"{jar}!/{path}" for path in finding.paths) or (jar,),
        component=finding.component or jar,
        fingerprint=fingerprint(finding.rule, jar, finding.fingerprint),
    )
