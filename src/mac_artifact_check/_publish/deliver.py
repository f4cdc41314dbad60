"""Sends one report to each destination that was asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from mac_artifact_check._clients.github import GitHubError, Repository
from mac_artifact_check._clients.github_event import run_url
from mac_artifact_check._clients.github_releases import find_release
from mac_artifact_check._errors import CheckError, DeliveryError
from mac_artifact_check._model import Report
from mac_artifact_check._publish import bucket
from mac_artifact_check._publish.comment import post_comment
from mac_artifact_check._publish.draft import publish_if_vouched
from mac_artifact_check._publish.notes import write_notes
from mac_artifact_check._report.escape import log_safe


@dataclass
class Delivery:
    """What has been done with a report. A destination that fails does not stop the others."""

    report: Report
    key: str = "default"
    lines: list[str] = field(default_factory=list)  # what was done, safe to print
    refusal: str = ""  # why the draft was not published
    failures: list[str] = field(default_factory=list)
    links: list[bucket.ReportLink] = field(default_factory=list)

    def to_s3(self, destination: str) -> None:
        with self.attempting(f"upload to {destination}"):
            folder, self.links = bucket.upload(self.report, destination)
            self._did(f"Uploaded report.html and report.json to {folder}")

    def to_pull_request(self, number: int, *, create: bool = True) -> None:
        links = [(link.label, link.signed) for link in self.links]
        if url := run_url():
            links.append(("Workflow run", url))
        with self.attempting(f"comment on pull request #{number}"):
            done = post_comment(
                _writable(), number, self.report, key=self.key, links=links, create=create
            )
            self._did(done)

    def to_release(self, tag: str, *, publish_draft: bool = False) -> None:
        tag = tag.strip().removeprefix("refs/tags/")
        with self.attempting(f"update release {tag}"):
            repository = _writable()
            release = find_release(repository, tag)
            with _explaining_refusal():
                self._did(write_notes(repository, release, self.report, key=self.key))
                if not publish_draft:
                    return
                if self.failures:  # publishing cannot be undone, and a second run can follow
                    objection = "the report could not be sent to all of its destinations"
                else:
                    objection = publish_if_vouched(repository, release, self.report)
            if objection:
                state = "stays a draft:" if release["draft"] else "is already public, although"
                self.refusal = log_safe(f"{tag} {state} {objection}")
            else:
                self._did(f"Published {tag}." if release["draft"] else f"{tag} is already public.")

    def _did(self, line: str) -> None:
        self.lines.append(log_safe(line))

    @contextmanager
    def attempting(self, task: str) -> Iterator[None]:
        try:
            yield
        except CheckError as failure:
            self.failures.append(log_safe(f"could not {task}: {failure}"))


def deliver(
    report: Report,
    *,
    key: str = "default",
    pr: int | None = None,
    release: str | None = None,
    publish_draft: bool = False,
    s3: str | None = None,
) -> Delivery:
    if publish_draft and not release:
        raise DeliveryError("--publish-draft needs --release TAG")
    delivery = Delivery(report, key.strip() or "default")
    if s3:
        delivery.to_s3(s3)
    if pr is not None:
        delivery.to_pull_request(pr)
    if release:
        delivery.to_release(release, publish_draft=publish_draft)
    if delivery.failures:
        raise DeliveryError("; ".join(filter(None, [*delivery.failures, delivery.refusal])))
    return delivery


def _writable() -> Repository:
    repository = Repository()
    if not repository.token:
        raise DeliveryError("GITHUB_TOKEN is not set")
    return repository


@contextmanager
def _explaining_refusal() -> Iterator[None]:
    try:
        yield
    except GitHubError as failure:
        if failure.status != 404 and not failure.forbidden:
            raise
        raise DeliveryError(
            f"{failure}. The token needs contents: write; and if the release's commit changes "
            ".github/workflows/, it needs the workflow scope, which GITHUB_TOKEN cannot have"
        ) from None
