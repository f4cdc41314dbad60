"""Applies every rule to one plan."""

from typing import NamedTuple

from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import Finding, NotChecked
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._rules.gaps import gaps
from mac_artifact_check._rules.registry import RULES
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._settings import Settings


class Outcome(NamedTuple):
    subject: Subject
    findings: list[Finding]
    not_checked: list[NotChecked]


def examine(artifact: str, plan: Plan, settings: Settings) -> Outcome:
    """Members are read on demand, so a rule can still fail. What the others find is kept."""
    subject = Subject(artifact, plan, settings)
    outcome = Outcome(subject, [], [])
    failures: list[NotChecked] = []
    for check in filter(None, (rule.check for rule in RULES.values())):
        with contained(artifact, failures):
            outcome.findings.extend(check(subject))
    with contained(artifact, failures):
        outcome.not_checked.extend(NotChecked(artifact, gap) for gap in gaps(subject))
    outcome.not_checked.extend(failures[:1])
    return outcome
