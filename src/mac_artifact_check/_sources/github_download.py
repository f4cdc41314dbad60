"""Downloads through GitHub's API, which redirects to storage and has rate limits of its own."""

from mac_artifact_check._clients.github import GitHubError, Json, Repository, retrying
from mac_artifact_check._clients.http import Bearer, HttpError
from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import Download
from mac_artifact_check._sources.download import Digest, download
from mac_artifact_check._text import printable


def download_item(
    repository: Repository, path: str, item: Json, settings: Settings, *, accept: str
) -> Download:
    """Fetch a release asset or a workflow artifact, verified if GitHub has its digest."""

    def attempt() -> Download:
        try:
            return download(
                repository.url + path,
                item["name"],
                settings,
                digest=Digest.parse(item.get("digest")),
                size=item.get("size") or item.get("size_in_bytes"),
                auth=Bearer(repository.token) if repository.token else None,
                headers={"Accept": accept},
            )
        except HttpError as failure:
            message = f"{printable(item['name'])}: {failure}"
            refusal = GitHubError(message, failure.status, failure.headers)
            raise refusal if refusal.rate_limited else SourceError(message) from None

    return retrying(attempt)
