"""The sentences that every format shares. The verdict holds none of an artifact's text."""

from mac_artifact_check._model import SEVERITIES, Artifact, Finding, NotChecked, Report
from mac_artifact_check._project import UNCHANGED
from mac_artifact_check._report.groups import same_faults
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
    """Whether it is another system's build, which the rules skip and `--runtime host` ran."""
    return artifact.skipped and any(run.outcome != "not-run" for run in artifact.runs)


def verdict_line(report: Report) -> str:
    return f"{report.verdict.upper()}: {verdict_summary(report)}"


def verdict_summary(report: Report) -> str:
    checked, unopened = len(checked_artifacts(report)), len(unopened_artifacts(report))
    unread = sum(gap.fatal for gap in report.not_checked)
    gaps = len({gap.reason for gap in report.not_checked if not gap.fatal})
    ran = sum(map(only_run, report.artifacts))
    skipped = sum(artifact.skipped for artifact in report.artifacts) - ran
    faults = _faults(report)
    noun = "package" if all(each.dependency for each in report.artifacts) else "artifact"
    unchanged = sum(artifact.skip_reason == UNCHANGED for artifact in report.artifacts)
    clauses = (
        unread and f"{count(unread, 'input')} could not be checked",
        faults or ((checked or ran) and not (report.ignored or unopened) and "no faults found"),
        report.ignored and f"{count(len(report.ignored), 'finding')} ignored",
        checked and f"{count(checked, noun)} checked for {report.gate}",
        unopened and f"{count(unopened, 'artifact')} not opened",
        ran and f"{count(ran, 'artifact')} run on a machine that is not an Apple Silicon Mac",
        unchanged and f"{count(unchanged, 'package')} unchanged",
        not (checked or unopened or ran or unread or unchanged)
        and ("no Apple Silicon build to check" if faults else "nothing was checked"),
        not (checked or unchanged) and skipped and f"{count(skipped, 'file')} skipped",
        (checked or ran) and gaps and f"{count(gaps, 'thing')} not checked",
    )
    return "; ".join(str(clause) for clause in clauses if clause)


def _faults(report: Report) -> str:
    """Counts a fault that several artifacts share once, as the report shows it."""
    groups = same_faults(report.findings, report.artifacts)
    errors, warnings = ([g for g in groups if g[0].severity == kind] for kind in SEVERITIES[:2])
    shown = {"error": errors, "warning": warnings}
    text = " and ".join(count(len(found), kind) for kind, found in shown.items() if found)
    if report.verdict == "fail" and not errors:
        return f"{text} (this check is set to fail on warnings)"
    if report.only_new and errors and not (report.baseline or report.old_errors):
        return f"{text} (with no baseline, every error counts as new)"
    if report.only_new and errors:
        new = sum(any(finding.history != "old" for finding in group) for group in errors)
        return f"{text} ({new or 'none'} of the errors {'are' if new > 1 else 'is'} new)"
    return text


def gap_line(gap: NotChecked) -> str:
    return gap.reason if gap.artifact in gap.reason else f"{gap.artifact}: {gap.reason}"
