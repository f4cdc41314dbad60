"""Groups the findings that are one fault in several artifacts, which a report shows once."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mac_artifact_check._model import Artifact, Finding


def same_faults(findings: Iterable[Finding], artifacts: Sequence[Artifact]) -> list[list[Finding]]:
    projects = {artifact.id: artifact.project for artifact in artifacts}
    groups: dict[object, list[Finding]] = {}
    seen: Counter[object] = Counter()
    for finding in findings:
        # A fingerprint need not name a file, so unrelated packages can have the same one.
        owner = projects.get(finding.artifact, "unknown") or finding.paths
        grade = (finding.severity, finding.severity_reason)
        cause = (finding.rule, grade, finding.fingerprint, finding.component, owner)
        # Two findings of one artifact are two faults, even where their fingerprints agree.
        seen[cause, finding.artifact] += 1
        groups.setdefault((cause, seen[cause, finding.artifact]), []).append(finding)
    return list(groups.values())
