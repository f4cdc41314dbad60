"""What one real run changes in an artifact's findings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mac_artifact_check._model import Finding, Run, Severity
from mac_artifact_check._rules import runtime_evidence as evidence
from mac_artifact_check._rules.runtime_findings import Judge, one_for_each_cause
from mac_artifact_check._runtime.observation import Kind, Observation, Trial
from mac_artifact_check._text import count

_NOUNS = {"import": "import", "require": "require", "dlopen": "dlopen", "call": "loader call"}


class Outcome(NamedTuple):
    run: Run
    revised: dict[Finding, Finding]  # static findings, with their evidence
    observed: list[Finding]
    gaps: list[str]


def weigh(trial: Trial, judge: Judge, static: Sequence[Finding], *, is_jar: bool) -> Outcome:
    here = [f for f in static if judge.macos and any(span.covers(judge.macos) for span in f.macos)]
    weighing = _Weighing(judge, here, is_jar)
    for seen in trial.observations:
        weighing.add_failure(seen)
        weighing.add_loans(seen)
    revised = weighing.revised
    for finding in here:
        is_open = finding.severity == "error" and finding not in revised
        if is_open and evidence.is_refuted(finding, trial.observations, is_jar=is_jar):
            revised[finding] = replace(finding, evidence="contradicted")

    run = Run(judge.host, judge.macos, "passed", _summary(trial))
    observed = one_for_each_cause(weighing.observed)
    errors = [f for f in (*revised.values(), *observed) if f.severity == "error"]
    if any(finding.evidence != "contradicted" for finding in errors):
        run = run._replace(outcome="failed")
    elif all(seen.failure for seen in trial.observations):
        run = run._replace(outcome="not-run", detail=f"{run.detail}; nothing loaded")
    elif any(finding.severity == "error" and finding not in revised for finding in here):
        # To call this a pass would say that the prediction was wrong.
        run = run._replace(
            outcome="not-run", detail=f"{run.detail}; none reached the predicted fault"
        )
    return Outcome(run, revised, observed, [*trial.gaps, *dict.fromkeys(weighing.gaps)])


class _Weighing:
    def __init__(self, judge: Judge, static: Sequence[Finding], is_jar: bool) -> None:
        self._judge, self._static, self._is_jar = judge, static, is_jar
        self.revised: dict[Finding, Finding] = {}
        self.observed: list[Finding] = []
        self.gaps: list[str] = []
        self._fatal: list[Observation] = []

    def add_failure(self, seen: Observation) -> None:
        if not seen.failure:
            return
        kind, subject = seen.failure.cause
        is_test = seen.step.action == "test"
        if kind is Kind.NO_LIBRARY and not is_test and self._judge.is_declared(subject):
            self.gaps.append(f"what needs {subject} was not run: install that library here first")
            return
        if is_test and self._is_aftermath(seen):
            return
        needed = seen.step.main and not self._judge.excuse(seen)
        if needed:
            self._fatal.append(seen)
        predictions = evidence.predicting(seen, self._static, is_jar=self._is_jar)
        if not predictions:
            self.observed.append(self._judge.failure(seen, seen.failure))
        # What every user does has failed, which settles a warning that could not be decided.
        gated = self._judge.macos and self._judge.settings.gate().covers(self._judge.macos)
        for finding in predictions:
            self._confirm(finding, as_error=needed and (is_test or bool(gated)))

    def _is_aftermath(self, test: Observation) -> bool:
        """Whether the test command only met again what a load has shown."""
        assert test.failure
        for failure in (seen.failure for seen in self._fatal if seen.failure):
            last_words = failure.message.strip().rpartition("\n")[2]
            if failure.cause.kind is not Kind.OTHER and failure.cause == test.failure.cause:
                return True
            if last_words and last_words in test.failure.output:
                return True
        return False

    def add_loans(self, seen: Observation) -> None:
        unforeseen = []
        for image in (*seen.borrowed, *seen.hosts_own):
            if self._judge.is_declared(image):
                continue
            predictions = evidence.predicting_loan(image, self._static)
            if image in seen.hosts_own:  # it counts only if the file that links it was loaded
                predictions = [
                    f for f in predictions if evidence.is_refuted(f, [seen], is_jar=self._is_jar)
                ]
            for finding in predictions:
                self._confirm(finding, as_error=False)
            if not predictions and image in seen.borrowed:
                unforeseen.append(image)
        # A borrowed library brings its own dependencies, which are no further cause.
        foreseen = any(evidence.predicting_loan(image, self._static) for image in seen.borrowed)
        if unforeseen and not foreseen and not seen.failure:
            self.observed.append(self._judge.loan(seen, unforeseen))

    def _confirm(self, finding: Finding, *, as_error: bool) -> None:
        was_error = self.revised.get(finding, finding).severity == "error"
        severity: Severity = "error" if as_error or was_error else "warning"
        self.revised[finding] = replace(finding, evidence="confirmed", severity=severity)


def _summary(trial: Trial) -> str:
    parts = [trial.program] if trial.program else []
    for action, noun in _NOUNS.items():
        if steps := [seen for seen in trial.observations if seen.step.action == action]:
            passed = sum(not seen.failure for seen in steps)
            parts.append(f"{passed} of {count(len(steps), noun)} passed")
    for seen in trial.observations:
        if seen.step.action == "test":
            parts.append(f"the test command {'failed' if seen.failure else 'passed'}")
    return ", ".join(parts)
