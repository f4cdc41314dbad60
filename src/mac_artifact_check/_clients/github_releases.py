"""Finding a release, drafts included, and its assets."""

from urllib.parse import quote

from mac_artifact_check._clients.github import GitHubError, Json, Repository


def find_release(repository: Repository, tag: str) -> Json:
    try:
        return repository.get(f"/releases/tags/{quote(tag, safe='')}")
    except GitHubError as failure:
        if failure.status != 404:
            raise
    # A draft cannot be looked up by its tag, and several may share one.
    drafts = [release for release in list_releases(repository) if release["tag_name"] == tag]
    if len(drafts) > 1:
        raise GitHubError(
            f"{repository.slug} has {len(drafts)} draft releases tagged {tag}: delete all but one"
        )
    if not drafts:
        raise GitHubError(
            f"{repository.slug} has no release tagged {tag} "
            "(a draft is visible only to a token with contents: write)"
        )
    return drafts[0]


def list_releases(repository: Repository) -> list[Json]:
    """The newest releases, as far back as GitHub lists them: it answers 422 past the 1,000th."""
    releases: list[Json] = []
    try:
        for release in repository.pages("/releases"):
            releases.append(release)
    except GitHubError as failure:
        if failure.status != 422 or not releases:
            raise
    return releases


def list_assets(repository: Repository, release: Json) -> list[Json]:
    return list(repository.pages(f"/releases/{release['id']}/assets"))


def stated_sha256(item: Json) -> str | None:
    """The digest that GitHub gives for an asset or a workflow artifact; old ones have none."""
    algorithm, _, digest = (item.get("digest") or "").partition(":")
    return digest.lower() if algorithm == "sha256" else None
