"""The sentences that every format shares. The verdict holds none of an artifact's text."""

from mac_artifact_check._model import SEVERITIES, Artifact, NotChecked, Report
from mac_artifact_check._text import count


def checked_artifacts(report: Report) -> list[Artifact]:
    unread = {gap.artifact for gap in report.not_checked if gap.fatal}
    return [a for a in report.artifacts if not a.skipped and a.id not in unread]


def verdict_line(report: Report) -> str:
    return f"{report.verdict.upper()}: {verdict_summary(report)}"


def verdict_summary(report: Report) -> str:
    checked = count(len(checked_artifacts(report)), "artifact")
    faults = " and ".join(count(n, kind) for kind in SEVERITIES[:2] if (n := report.count(kind)))
    unread = sum(gap.fatal for gap in report.not_checked)
    clauses = [f"{count(unread, 'input')} could not be checked"] if unread else []
    if checked_artifacts(report):
        found = faults or "no faults found"
        clauses.append(f"{found} in {checked}, for Apple Silicon on {report.gate}")
    elif not unread:
        skipped = f" ({count(len(report.artifacts), 'file')} skipped)" if report.artifacts else ""
        clauses += [faults, f"nothing was checked{skipped}"]
    else:
        clauses.append(faults)
    if report.verdict == "fail" and not report.count("error"):
        clauses.append("warnings fail this gate")
    if report.ignored:
        clauses.append(f"{count(len(report.ignored), 'finding')} ignored")
    if checked_artifacts(report) and (gaps := len(report.not_checked) - unread):
        clauses.append(f"{count(gaps, 'thing')} not checked")
    return "; ".join(filter(None, clauses))


def gap_line(gap: NotChecked) -> str:
    return gap.reason if gap.artifact in gap.reason else f"{gap.artifact}: {gap.reason}"
