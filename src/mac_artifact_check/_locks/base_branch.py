"""Reads a file as it is on the branch that a pull request would be merged into."""

import base64
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import quote

from mac_artifact_check._clients.github_event import event_field
from mac_artifact_check._errors import SourceError
from mac_artifact_check._limits import Limits
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._text import printable


def base_commit() -> str | None:
    """None unless this run is for a pull request or a merge queue."""
    commit = event_field("pull_request", "base", "sha") or event_field("merge_group", "base_sha")
    return commit if isinstance(commit, str) and re.fullmatch(r"[0-9a-f]{7,64}", commit) else None


def read_at(commit: str, limits: Limits, path: Path) -> LockText | None:
    """None if the commit has no such file. A shallow checkout lacks it, and GitHub is asked."""
    if _git(path.parent, "cat-file", "-e", f"{commit}^{{tree}}") is not None:
        content = _git(path.parent, "cat-file", "blob", f"{commit}:./{path.name}")
    else:
        content = _from_github(commit, path, limits)
    limits.enforce("read_bytes", len(content or b""), printable(str(path)))
    return None if content is None else LockText.decode(path, content)


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError:
        return None
    return None if done.returncode else done.stdout


def _from_github(commit: str, path: Path, limits: Limits) -> bytes | None:
    from mac_artifact_check._clients.github import GitHubError, Repository

    top = _git(path.parent, "rev-parse", "--show-toplevel")
    root = Path(os.fsdecode(top.strip()) if top else os.environ.get("GITHUB_WORKSPACE", "."))
    if not path.resolve().is_relative_to(root.resolve()):
        raise SourceError(f"{printable(str(path))} is not in the repository's checkout")
    name, repository = path.resolve().relative_to(root.resolve()).as_posix(), Repository()
    try:
        file = repository.get(f"/contents/{quote(name)}?ref={commit}")
    except GitHubError as refusal:
        if refusal.status != 404:
            raise
        repository.get(f"/git/commits/{commit}")  # a token that cannot read also gets 404
        return None
    limits.enforce("read_bytes", file["size"], printable(name))
    if file["size"] and not file.get("content"):  # it is left out above 1 MB
        file = repository.get(f"/git/blobs/{file['sha']}")
    return base64.b64decode(file["content"])
