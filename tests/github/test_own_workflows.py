"""This repository's own workflows, as far as they can run without GitHub."""

import os
import subprocess

import pytest
import yaml

from mac_artifact_check import __version__
from tests.github.runner import ROOT
from tests.support.tools import need

TAG = f"v{__version__}"
MAJOR = TAG.partition(".")[0]


def steps_of(workflow, job):
    text = (ROOT / ".github" / "workflows" / workflow).read_text(encoding="utf-8")
    return yaml.safe_load(text)["jobs"][job]["steps"]


def test_ci_brings_its_own_micromamba():
    used = [step.get("uses", step.get("run")) for step in steps_of("ci.yml", "test")]
    assert used[-2].startswith("mamba-org/setup-micromamba@") and ".ci/run" in used[-1]


@pytest.mark.parametrize(
    ("tags", "gh_status", "status", "said"),
    [
        ([TAG, MAJOR], 0, 0, "gh api --method PATCH"),
        ([TAG], 0, 0, "gh api repos/o/r/git/refs -f"),
        ([TAG, f"{MAJOR}.99.0"], 0, 0, f"{MAJOR} stays at {MAJOR}.99.0"),
        ([TAG, MAJOR], 1, 1, "Give the release environment a RELEASE_TOKEN"),
    ],
    ids=["moved", "created", "a backport", "refused"],
)
def test_a_release_moves_the_major_tag_or_says_how_to(tmp_path, tags, gh_status, status, said):
    (tmp_path / "src").symlink_to(ROOT / "src")
    git = [need("git"), "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    commit = ["commit", "--allow-empty", "--no-gpg-sign", "--message=Start"]
    for arguments in (["init"], commit, *(["tag", "--no-sign", tag] for tag in tags)):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    script = f'gh() {{ echo "gh $*"; return {gh_status}; }}\n'
    script += steps_of("release.yml", "move-major-tag")[-1]["run"]
    variables = {"PATH": os.environ["PATH"], "TAG": TAG, "GITHUB_REPOSITORY": "o/r"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert (done.returncode, said in done.stdout) == (status, True), done.stdout + done.stderr
