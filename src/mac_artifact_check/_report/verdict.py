"""The sentences that every format shares. The verdict holds none of an artifact's text."""

from mac_artifact_check._model import SEVERITIES, Artifact, Finding, NotChecked, Report
from mac_artifact_check._project import UNCHANGED
from mac_artifact_check._text import count


def is_unopened(finding: Finding) -> bool:
    return finding.rule == "not-opened"


def unopened_artifacts(report: Report) -> set[str]:
    findings = (*report.findings, *(each.finding for each in report.ignored))
    return {finding.artifact for finding in findings if is_unopened(finding)}


def checked_artifacts(report: Report) -> list[Artifact]:
    unread = {gap.artifact for gap in report.not_checked if gap.fatal} | unopened_artifacts(report)
    return [a for a in report.artifacts if not a.skipped and a.id not in unread]


def only_run(artifact: Artifact) -> bool:
    """Another system's build, which the static rules skip and `--runtime host` ran."""
    return artifact.skipped and any(run.outcome != "not-run" for run in artifact.runs)


def verdict_line(report: Report) -> str:
    return f"{report.verdict.upper()}: {verdict_summary(report)}"


def verdict_summary(report: Report) -> str:
    checked, unopened = len(checked_artifacts(report)), len(unopened_artifacts(report))
    unread = sum(gap.fatal for gap in report.not_checked)
    gaps = len(report.not_checked) - unread
    ran = sum(map(only_run, report.artifacts))
    skipped = sum(artifact.skipped for artifact in report.artifacts) - ran
    faults = " and ".join(count(n, kind) for kind in SEVERITIES[:2] if (n := report.count(kind)))
    if report.verdict == "fail" and not report.count("error"):
        faults += " (this gate fails on warnings)"
    elif report.only_new and report.count("error"):
        faults += f" ({count(report.count('error') - report.old_errors, 'new error')})"
    noun = "package" if all(each.dependency for each in report.artifacts) else "artifact"
    unchanged = sum(artifact.skip_reason == UNCHANGED for artifact in report.artifacts)
    clauses = (
        unread and f"{count(unread, 'input')} could not be checked",
        faults or ((checked or ran) and not (report.ignored or unopened) and "no faults found"),
        report.ignored and f"{count(len(report.ignored), 'finding')} ignored",
        checked and f"{count(checked, noun)} checked for {report.gate}",
        unopened and f"{count(unopened, 'artifact')} not opened",
        ran and f"{count(ran, 'artifact')} run, which is no evidence for Apple Silicon",
        unchanged and f"{count(unchanged, 'package')} unchanged",
        not (checked or unopened or ran or unread or unchanged)
        and ("no Apple Silicon build to check" if faults else "nothing was checked"),
        not (checked or unchanged) and skipped and f"{count(skipped, 'file')} skipped",
        (checked or ran) and gaps and f"{count(gaps, 'thing')} not checked",
    )
    return "; ".join(str(clause) for clause in clauses if clause)


def gap_line(gap: NotChecked) -> str:
    return gap.reason if gap.artifact in gap.reason else f"{gap.artifact}: {gap.reason}"
