"""Our section of a release's notes. Everything else about the release is left as it is."""

from mac_artifact_check._clients.github import Json, Repository, retrying
from mac_artifact_check._errors import DeliveryError
from mac_artifact_check._model import Report
from mac_artifact_check._publish.markers import marker, without_markers
from mac_artifact_check._report.markdown import render_markdown

NOTES_BYTES = 125_000
_LEAST_ROOM = 500  # for the verdict and a word on what was cut


def write_notes(repository: Repository, release: Json, report: Report, *, key: str) -> str:
    path = f"/releases/{release['id']}"

    def attempt() -> None:
        current = repository.get(path)  # someone may have edited it meanwhile
        body = with_section(current["body"] or "", report, key)
        if body != current["body"]:
            # A draft loses its tag unless every edit repeats it.
            repository.send("PATCH", path, {"tag_name": current["tag_name"], "body": body})

    retrying(attempt)
    return f"Wrote the report into the notes of {release['tag_name']}."


def with_section(notes: str, report: Report, key: str) -> str:
    start, end = marker("start", key), marker("end", key)
    before, started, rest = notes.rpartition(start)
    _, ended, after = rest.partition(end)
    if not (started and ended):  # with one marker gone, any of the text could be the maintainer's
        before, after = f"{notes}\n\n" if notes else "", ""
    head, tail = f"{before}{start}\n\n", f"\n\n{end}{after}"
    room = NOTES_BYTES - len(f"{head}{tail}".encode())
    if room < _LEAST_ROOM:
        raise DeliveryError(
            f"the notes leave no room for the report within GitHub's {NOTES_BYTES:,} characters"
        )
    section = render_markdown(report, max_bytes=room, folded_pass=True)
    return head + without_markers(section).strip() + tail
