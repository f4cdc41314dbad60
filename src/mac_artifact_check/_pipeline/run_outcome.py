"""What one real run changes in an artifact's findings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._faults import Fault
from mac_artifact_check._model import Run
from mac_artifact_check._pipeline import run_evidence as evidence
from mac_artifact_check._pipeline.run_opinions import compare
from mac_artifact_check._policy.findings import Ruling, rule_on
from mac_artifact_check._policy.grade import grade
from mac_artifact_check._rules.runs.faults import ArtifactRun
from mac_artifact_check._runtime.declared import is_declared
from mac_artifact_check._runtime.observation import Kind, Observation, Tool, Trial
from mac_artifact_check._text import count
from mac_artifact_check._versions import MacOSRange

_NOUNS = {"import": "import", "require": "require", "dlopen": "library load", "call": "loader call"}


class RunOutcome(NamedTuple):
    run: Run
    revised: dict[Ruling, list[Ruling]]  # what each prediction becomes with this evidence
    observed: list[Ruling]
    gaps: list[str]


def settle(trial: Trial, run: ArtifactRun, static: Sequence[Ruling], *, is_jar: bool) -> RunOutcome:
    """Confirm or contradict the `static` findings by the trial, and add what none predicted."""
    here = [r for r in static if run.macos and any(s.covers(run.macos) for s in r.finding.macos)]
    matching = _Matching(run, here, is_jar)
    for seen in trial.observations:
        matching.add_failure(seen)
        matching.add_loans(seen)
    changes = {each: _confirmed(each, needed=needed) for each, needed in matching.confirmed.items()}
    errors = [each for each in here if each.finding.severity == "error"]
    for each in errors:
        if each not in changes and evidence.is_refuted(
            each.finding, trial.observations, is_jar=is_jar
        ):
            changes[each] = {"evidence": "contradicted"}
    asked = compare(trial.opinions, run, here)
    changes |= {each: {"evidence": seen} for each, seen in asked.evidence.items()}
    revised = {
        each: rule_on((replace(fault, **change) for fault in each.faults), run.settings)
        for each, change in changes.items()
    }
    observed = rule_on([*matching.observed, *asked.unforeseen], run.settings)

    record = Run(run.host, run.macos, "passed", _summary(trial))
    shown = (each.finding for rulings in (*revised.values(), observed) for each in rulings)
    if any(each.severity == "error" and each.evidence != "contradicted" for each in shown):
        record = record._replace(outcome="failed")
    elif not trial.opinions and all(seen.failure for seen in trial.observations):
        record = record._replace(outcome="not-run", detail=f"{record.detail}; nothing loaded")
    elif any(each not in revised for each in errors):
        # To call this a pass would say that the prediction was wrong.
        detail = f"{record.detail}; the file with the predicted fault was not loaded"
        record = record._replace(outcome="not-run", detail=detail)
    return RunOutcome(record, revised, observed, [*trial.gaps, *dict.fromkeys(matching.gaps)])


def _confirmed(ruling: Ruling, *, needed: bool) -> dict[str, Any]:
    """How a fault changes once it is seen. A step that every user takes ends all doubt."""
    if needed:
        return {"evidence": "confirmed", "doubts": (), "routes": (), "gate": MacOSRange()}
    if ruling.finding.severity == "note":
        return {"evidence": "confirmed", "doubts": (RunDoubt.LOADS_WITHOUT_IT,), "routes": ()}
    return {"evidence": "confirmed"}


class _Matching:
    """Sorts what went wrong in a run into what was predicted and what was not."""

    def __init__(self, run: ArtifactRun, static: Sequence[Ruling], is_jar: bool) -> None:
        self._run, self._static, self._is_jar = run, static, is_jar
        self.confirmed: dict[Ruling, bool] = {}  # and whether every user meets it
        self.observed: list[Fault[Any]] = []
        self.gaps: list[str] = []
        self._fatal: list[Observation] = []

    def add_failure(self, seen: Observation) -> None:
        if not seen.failure:
            return
        run, (kind, subject) = self._run, seen.failure.cause
        is_test = seen.step.action == "test"
        if kind is Kind.NO_LIBRARY and not is_test and self._is_declared(subject):
            self.gaps.append(f"code that needs {subject} was not run: install that library first")
            return
        if is_test and self._is_aftermath(seen):
            return
        fault = run.failure(seen, seen.failure)
        needed = seen.step.main and grade(fault, run.settings).severity == "error"
        if needed:
            self._fatal.append(seen)
        predictions = evidence.predicting(seen, self._static, is_jar=self._is_jar)
        if not predictions:
            self.observed.append(fault)
        counts = is_test or bool(run.macos and run.settings.gate().covers(run.macos))
        self._confirm(predictions, needed=needed and counts)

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
            if self._is_declared(image):
                continue
            predictions = evidence.predicting_loan(image, self._static)
            if image in seen.hosts_own:  # it counts only if the file that links it was loaded
                predictions = [
                    each
                    for each in predictions
                    if evidence.is_refuted(each.finding, [seen], is_jar=self._is_jar)
                ]
            self._confirm(predictions, needed=False)
            if not predictions and image in seen.borrowed:
                unforeseen.append(image)
        # A borrowed library brings its own dependencies, which are no further cause.
        foreseen = any(evidence.predicting_loan(image, self._static) for image in seen.borrowed)
        if unforeseen and not foreseen and not seen.failure:
            beside_declared = any(map(self._is_declared, seen.borrowed))
            self.observed.append(self._run.loan(seen, unforeseen, beside_declared=beside_declared))

    def _is_declared(self, library: str) -> bool:
        return is_declared(library, self._run.settings.external_libraries)

    def _confirm(self, rulings: Sequence[Ruling], *, needed: bool) -> None:
        for ruling in rulings:
            self.confirmed[ruling] = needed or self.confirmed.get(ruling, False)


def _summary(trial: Trial) -> str:
    parts = [trial.program] if trial.program else []
    for action, noun in _NOUNS.items():
        if steps := [seen for seen in trial.observations if seen.step.action == action]:
            passed = sum(not seen.failure for seen in steps)
            parts.append(f"{passed} of {count(len(steps), noun)} passed")
    for tool in Tool:
        if answers := [each.accepts for each in trial.opinions if each.tool is tool]:
            parts.append(f"{tool.value} accepted {sum(answers)} of {len(answers)}")
    for seen in trial.observations:
        if seen.step.action == "test":
            parts.append(f"the test command {'failed' if seen.failure else 'passed'}")
    return ", ".join(parts)
