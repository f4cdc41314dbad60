"""Writes a report in any format. Each is imported on demand, so that JSON needs no Jinja2."""

from collections.abc import Sequence
from pathlib import Path

from mac_artifact_check._errors import UsageError
from mac_artifact_check._model import Report

FORMATS = ("text", "json", "markdown", "html", "sarif")
_FORMAT_OF_SUFFIX = {".json": "json", ".md": "markdown", ".html": "html", ".sarif": "sarif"}


def render(
    report: Report,
    format: str,
    *,
    verbose: bool = False,
    colour: bool = False,
    columns: int | None = None,
) -> str:
    """The report in one format. `verbose`, `colour` and `columns` apply only to text."""
    match format:
        case "text":
            from mac_artifact_check._report.text import render_text

            return render_text(report, verbose=verbose, colour=colour, columns=columns)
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


def save_all(
    report: Report, paths: Sequence[str], format: str | None, *, verbose: bool, several: bool
) -> list[str]:
    """Writes every file that it can, and returns what went wrong with the others.

    Where there are `several` outputs, `format` is only for those whose suffix names none.
    """
    failures = []
    for path in map(Path, paths):
        by_suffix = several and _FORMAT_OF_SUFFIX.get(path.suffix.lower())
        try:
            save(report, path, by_suffix or format, verbose=verbose)
        except UsageError as failure:
            failures.append(str(failure))
    return failures


def save(report: Report, path: Path, format: str | None = None, *, verbose: bool = False) -> None:
    """Write a file, in the format that its suffix names unless one is given."""
    format = format or _FORMAT_OF_SUFFIX.get(path.suffix.lower(), "text")
    try:
        if path.is_file() and _is_binary(path):
            raise UsageError(f"the report was not written to {path}, which would destroy that file")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render(report, format, verbose=verbose), encoding="utf-8")
    except FileExistsError:
        raise UsageError(f"cannot write {path}: {path.parent} is not a folder") from None
    except OSError as failure:
        raise UsageError(f"cannot write {path}: {failure.strerror}") from None


def _is_binary(path: Path) -> bool:
    """`--output dist/*` names an artifact, and no earlier report holds a zero byte."""
    with path.open("rb") as file:
        return b"\0" in file.read(1024)
