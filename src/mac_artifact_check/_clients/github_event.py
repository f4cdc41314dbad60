"""What the runner says about the workflow run that this process is part of."""

import json
import os
from pathlib import Path
from typing import Any

from mac_artifact_check._errors import UsageError

# These run with the repository's secrets, on behalf of any pull request.
PRIVILEGED_EVENTS = ("workflow_run", "pull_request_target")


def event_name() -> str:
    return os.environ.get("GITHUB_EVENT_NAME", "")


def event_field(*keys: str) -> Any:
    """A value from the event's payload, or None where it has none."""
    if not (path := os.environ.get("GITHUB_EVENT_PATH")):
        return None
    try:
        value = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as failure:
        raise UsageError(f"cannot read the event in GITHUB_EVENT_PATH: {failure}") from None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def event_tag() -> str | None:
    """The tag of the release or of the push that started this run."""
    ref = os.environ.get("GITHUB_REF", "")
    pushed = ref.removeprefix("refs/tags/") if ref.startswith("refs/tags/") else None
    return event_field("release", "tag_name") or pushed


def building_run_id() -> str:
    """The run that made the artifacts: this one or, on `workflow_run`, the one that it follows."""
    followed = event_field("workflow_run", "id") if event_name() == "workflow_run" else None
    return str(followed or os.environ.get("GITHUB_RUN_ID", ""))


def run_url() -> str | None:
    server, repository = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    run = building_run_id()
    return f"{server}/{repository}/actions/runs/{run}" if server and repository and run else None
