"""One door to every format. Each is imported when asked for: JSON must not pay for Jinja2."""

from mac_artifact_check._errors import UsageError
from mac_artifact_check._model import Report

FORMATS = ("text", "json", "markdown", "html", "sarif")


def render(report: Report, format: str, *, verbose: bool = False, colour: bool = False) -> str:
    """`verbose` and `colour` apply to the text format."""
    match format:
        case "text":
            from mac_artifact_check._report.text import render_text

            return render_text(report, verbose=verbose, colour=colour)
        case "json":
            from mac_artifact_check._report.stored import to_json

            return to_json(report)
        case "markdown":
            from mac_artifact_check._report.markdown import render_markdown

            return render_markdown(report)
        case "html":
            from mac_artifact_check._report.html import render_html

            return render_html(report)
        case "sarif":
            from mac_artifact_check._report.sarif import render_sarif

            return render_sarif(report)
    raise UsageError(f"unknown format {format!r}; use one of {', '.join(FORMATS)}")
