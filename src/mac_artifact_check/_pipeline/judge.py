"""Applies the rules to opened packages."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from mac_artifact_check._errors import CheckError
from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import Finding, NotChecked
from mac_artifact_check._pipeline.intake import Opened
from mac_artifact_check._pipeline.planning import plan_class_path, plan_package
from mac_artifact_check._rules.gaps import gaps
from mac_artifact_check._rules.registry import RULES
from mac_artifact_check._rules.rule import fingerprint
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._settings import Settings


@dataclass
class Judgement:
    settings: Settings
    findings: list[Finding] = field(default_factory=list)
    not_checked: list[NotChecked] = field(default_factory=list)
    subjects: dict[str, Subject] = field(default_factory=dict)  # by artifact id

    def judge(self, files: Sequence[Opened], companions: Sequence[Package]) -> None:
        files = [file for file in files if file.readable and not file.package.skip_reason]
        given = [file.package for file in files]
        jars = [file for file in files if file.package.format == "jar"]
        with self._guard(jar.id for jar in jars):
            plans = plan_class_path([jar.package for jar in jars], companions)
            for jar, plan in zip(jars, plans, strict=True):
                with self._guard([jar.id]):
                    self.subjects[jar.id] = self._apply(jar.id, plan)
        for file in files:
            if file.package.format == "other":
                self.not_checked += [NotChecked(file.id, gap) for gap in file.package.not_checked]
            elif file.package.format != "jar":
                with self._guard([file.id]):
                    plan = plan_package(file.package, given, companions)
                    self.subjects[file.id] = self._apply(file.id, plan)
                    self._judge_nested(file, companions)

    def _judge_nested(self, file: Opened, companions: Sequence[Package]) -> None:
        jars = [jar for jar in file.package.nested if not jar.skip_reason]
        for plan in plan_class_path(jars, companions, bundled=True):
            self._apply(file.id, plan, inside=plan.package.origin.name)

    def _apply(self, artifact: str, plan: Plan, inside: str = "") -> Subject:
        subject = Subject(artifact, plan, self.settings)
        for rule in RULES.values():
            for finding in rule.check(subject) if rule.check else ():
                self.findings.append(_within_jar(finding, inside) if inside else finding)
        prefix = f"{inside}: " if inside else ""
        self.not_checked += [NotChecked(artifact, prefix + gap) for gap in gaps(subject)]
        return subject

    @contextmanager
    def _guard(self, artifacts: Iterable[str]) -> Iterator[None]:
        """Members are read on demand, so an artifact can still turn out to be unreadable."""
        try:
            yield
        except CheckError as error:
            self.not_checked += [NotChecked(each, str(error), fatal=True) for each in artifacts]


def _within_jar(finding: Finding, jar: str) -> Finding:
    return replace(
        finding,
        paths=tuple(f"{jar}!/{path}" for path in finding.paths) or (jar,),
        component=finding.component or jar,
        fingerprint=fingerprint(finding.rule, jar, finding.fingerprint),
    )
