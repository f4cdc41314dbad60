"""A project's packages as a report shows them: a row for each with a problem, and one line."""

from collections import defaultdict
from typing import NamedTuple

from mac_artifact_check._model import Finding, Report, Severity
from mac_artifact_check._project import UNCHANGED, Dependency
from mac_artifact_check._report.verdict import checked_artifacts
from mac_artifact_check._text import count


class PackageRow(NamedTuple):
    severity: Severity
    dependency: Dependency
    rules: str


def package_rows(report: Report) -> list[PackageRow]:
    """The worst first, as the findings are."""
    dependencies = dependencies_in(report)
    findings: dict[Dependency, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        if finding.artifact in dependencies:
            findings[dependencies[finding.artifact]].append(finding)
    return [
        PackageRow(found[0].severity, dependency, ", ".join(dict.fromkeys(f.rule for f in found)))
        for dependency, found in findings.items()
    ]


def other_packages(report: Report, rows: list[PackageRow]) -> str:
    """One sentence for all the packages that have no row."""
    shown = {row.dependency for row in rows}
    sound = len({each.dependency for each in checked_artifacts(report)} - shown - {None})
    unchanged = sum(artifact.skip_reason == UNCHANGED for artifact in report.artifacts)
    noun = "other package" if rows else "package"
    sentences = (
        sound and f"No problem was found in {count(sound, noun)}.",
        unchanged and f"Not opened, being {UNCHANGED}: {count(unchanged, 'package')}.",
    )
    return " ".join(each for each in sentences if each)


def dependencies_in(report: Report) -> dict[str, Dependency]:
    """By artifact id."""
    return {each.id: each.dependency for each in report.artifacts if each.dependency}
