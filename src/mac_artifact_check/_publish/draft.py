"""Publishes a draft release, if the report passes and covers every file in it."""

from mac_artifact_check._clients.github import Json, Repository, retrying
from mac_artifact_check._clients.github_releases import list_assets, stated_sha256
from mac_artifact_check._model import Report
from mac_artifact_check._pipeline.subset import failures_among
from mac_artifact_check._platforms import names_other_platform, platform_in
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.release import fetch_asset
from mac_artifact_check._text import listing


def publish_if_vouched(repository: Repository, release: Json, report: Report) -> str:
    """Publish the draft and return "", or leave it alone and return the reason."""
    path = f"/releases/{release['id']}"

    def attempt() -> str:
        current = repository.get(path)
        objection = _objection(repository, current, report)
        if current["draft"] and not objection:
            # "legacy" goes by version; the default would mark a backport as the latest release.
            change = {"tag_name": current["tag_name"], "draft": False, "make_latest": "legacy"}
            repository.send("PATCH", path, change)
        return objection

    return retrying(attempt)


def _objection(repository: Repository, release: Json, report: Report) -> str:
    if report.verdict != "pass":
        return f"the verdict is {report.verdict}"
    if report.partial:
        return "the report covers only part of a release (--partial)"
    assets = list_assets(repository, release)
    if not assets:
        return "it has no assets, so the report says nothing about it"
    if unfinished := [asset["name"] for asset in assets if asset["state"] != "uploaded"]:
        return f"the upload of {listing(unfinished)} has not finished"
    sha256s = {asset["name"]: _sha256(repository, asset) for asset in assets}
    unchecked = [name for name, each in sha256s.items() if not _was_checked(name, each, report)]
    if unchecked:
        return f"{listing(unchecked)} changed after the check or was not part of it (by sha256)"
    # The check may have seen files that were never uploaded.
    if gaps := failures_among(report, set(sha256s.values())):
        return "some of the checked files were never uploaded to it, so " + "; ".join(gaps)
    return ""


def _was_checked(name: str, sha256: str, report: Report) -> bool:
    """GitHub rewrites odd names, so a name may be new, but it may not call another build arm64."""
    checked_as = [each.name for each in report.artifacts if each.sha256 == sha256]
    if any(each.name == name for each in report.artifacts):
        return name in checked_as
    is_for_mac = platform_in(name).names_apple_silicon
    return any(not (is_for_mac and names_other_platform(each)) for each in checked_as)


def _sha256(repository: Repository, asset: Json) -> str:
    return stated_sha256(asset) or fetch_asset(repository, asset, Settings())[0].sha256
