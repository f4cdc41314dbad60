"""A report in the making, with the faults and plans that later stages and `fix` still need."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import SEVERITIES, NotChecked, Report
from mac_artifact_check._policy.findings import Ruling


class Assessment(NamedTuple):
    report: Report
    rulings: tuple[Ruling, ...]  # one for each of the report's findings, and each ignored one
    plans: Mapping[str, Plan]  # by artifact id

    def with_rulings(self, rulings: Iterable[Ruling]) -> "Assessment":
        """A copy that has these findings instead, the worst first."""
        ordered = tuple(sorted(rulings, key=lambda each: SEVERITIES.index(each.finding.severity)))
        report = replace(self.report, findings=tuple(each.finding for each in ordered))
        return self._replace(report=report, rulings=ordered)

    def with_gaps(self, gaps: Iterable[NotChecked]) -> "Assessment":
        every = tuple(dict.fromkeys((*self.report.not_checked, *gaps)))
        return self._replace(report=replace(self.report, not_checked=every))
