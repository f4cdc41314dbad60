"""The real action.yml under act. test_act.py starts these, cut off from the network."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.github.runner import ACTION, ROOT
from tests.github.samples import WHEEL, pull_request_event, wheel, zipped
from tests.support.builders import make_wheel
from tests.support.fake_github import TOKEN
from tests.support.tools import need

USES = "org/mac-artifact-check@v1"
NOT_IN_A_CLONE = shutil.ignore_patterns("__pycache__")
MAY_FAIL = {"continue-on-error": True}
REPORT = "${{ steps.check.outputs.report }}"
SETUP_PYTHON = {
    "name": "setup-python, without the download",
    "description": "Names the Python that runs the tests.",
    "outputs": {"python-path": {"description": "Its path.", "value": sys.executable}},
    "runs": {"using": "composite", "steps": [{"shell": "bash", "run": "true"}]},
}


def check(step_id="check", **inputs):
    inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
    return {"id": step_id, "uses": USES, "with": inputs}


def write_yaml(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(document))


@pytest.fixture
def act(github, tmp_path):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en"))] == []
    repository, action = tmp_path / "repository", tmp_path / "action"
    for folder in ("src", "templates"):
        shutil.copytree(ROOT / folder, action / folder, symlinks=True, ignore=NOT_IN_A_CLONE)
    shutil.copy(ROOT / "action.yml", action)
    write_yaml(tmp_path / "setup-python" / "action.yml", SETUP_PYTHON)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    repository.mkdir()
    for arguments in (["init"], ["commit", "--allow-empty", "--no-gpg-sign", "--message=Start"]):
        subprocess.run([*git, *arguments, "--quiet"], check=True)

    def run(event, payload, *steps):
        workflow = {"on": event, "jobs": {"gate": {"runs-on": "macos-latest", "steps": [*steps]}}}
        write_yaml(repository / ".github" / "workflows" / "gate.yml", workflow)
        (tmp_path / "event.json").write_text(json.dumps(payload))
        variables = {
            **{name: v for name, v in github.environment().items() if name != "GITHUB_TOKEN"},
            **{name: v for name, v in os.environ.items() if name.startswith("AWS_")},
            "GITHUB_RUN_ID": "42",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": os.environ["WHEELHOUSE"],
        }
        command = [
            *(need("act"), event, "--eventpath", tmp_path / "event.json"),
            *("--platform", "macos-latest=-self-hosted", "--container-daemon-socket", "-"),
            *("--no-cache-server", "--cache-server-addr", "127.0.0.1"),
            *("--artifact-server-addr", "127.0.0.1", "--action-offline-mode"),
            *("--secret", f"GITHUB_TOKEN={TOKEN}", "--local-repository", f"{USES}={action}"),
            f"--local-repository={ACTION['runs']['steps'][0]['uses']}={tmp_path}/setup-python",
            *(f"--env={name}={value}" for name, value in variables.items()),
        ]
        environment = {
            "PATH": f"{Path(sys.executable).resolve().parent}:/usr/bin:/bin",
            "HOME": str(tmp_path / "home"),
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{tmp_path}/none.sock",
        }
        done = subprocess.run(
            command, cwd=repository, env=environment, capture_output=True, text=True
        )
        print(done.stdout, done.stderr)
        return done

    return run


def test_a_pull_request_is_broken_and_then_mended(act, github, tmp_path):
    github.add_pull(7, "aaa")
    broken, mended = wheel(tmp_path / "my dist, é", broken=True), wheel(tmp_path / "mended")
    snapshot = {"run": f'echo "$PATH $(command -v python3)" >> {tmp_path}/paths'}
    outputs = "${{ steps.check.outcome }}, ${{ steps.check.outputs.verdict }}"
    outputs += " with ${{ steps.check.outputs.errors }}"
    done = act(
        "pull_request",
        pull_request_event("aaa"),
        snapshot,
        check(artifacts=f"{broken.parent}/*.whl, \n") | MAY_FAIL,
        {"run": f'test -s "{REPORT}" && echo "Outputs: {outputs}"'},
        {"run": 'touch "$(echo "$RUNNER_TEMP"/mac-artifact-check-env-*)/kept"'},
        check("again", artifacts=str(mended)),
        {"run": 'echo "Environments: $(ls "$RUNNER_TEMP"/*/kept | wc -l)"'},
        snapshot,
    )
    assert done.returncode == 0
    assert "| Outputs: failure, fail with 1" in done.stdout
    assert "| Environments: 1" in done.stdout  # the second use installed nothing
    assert len(set((tmp_path / "paths").read_text().splitlines())) == 1
    [comment] = github.comments  # only a problem starts one, so this is the first use's, edited
    assert "external-library" not in comment["body"]


def test_only_a_sound_draft_whose_files_are_unchanged_is_published(act, github, bucket, tmp_path):
    broken, sound = (wheel(tmp_path, broken=flag).read_bytes() for flag in (True, False))
    failing = github.add_release("v1.0", {WHEEL: broken}, draft=True, body="Our notes.")
    passing = github.add_release("v1.1", {WHEEL: sound}, draft=True)
    swapped = github.add_release("v1.2", {WHEEL: broken}, draft=True)
    done = act(
        "push",
        {"ref": "refs/tags/v1.0"},
        check("first", artifacts="release:", release="v1.0", publish_draft=True) | MAY_FAIL,
        check(artifacts="release:v1.1", release="v1.1", publish_draft=True, s3="s3://reports/gate"),
        check("last", reports=REPORT, release="v1.2", publish_draft=True),
    )
    assert done.returncode == 1
    states = [(each["draft"], each["tag_name"]) for each in (failing, passing, swapped)]
    assert states == [(True, "v1.0"), (False, "v1.1"), (True, "v1.2")]
    assert failing["body"].startswith("Our notes.") and "external-library" in failing["body"]
    assert bucket.list_objects_v2(Bucket="reports", Prefix="gate/")["KeyCount"] == 2
    assert f"stays a draft: {WHEEL} changed" in done.stdout


def test_the_code_under_test_finds_no_token_above_it(act, github, tmp_path):
    github.add_pull(7, "aaa")
    pure = make_wheel(tmp_path, {"demo/__init__.py": ""}, tag="py3-none-any")
    github.add_artifact(42, "wheels", zipped({pure.name: pure.read_bytes()}))
    seen, probe = tmp_path / "seen", tmp_path / "probe.sh"
    # Saves the environment of each process between the test command and this test, and no other.
    probe.write_text(
        f'pid=$$\nwhile [ "$pid" != {os.getpid()} ]; do\n'
        '  [ "$pid" -gt 1 ] || exit 1\n'
        '  files="$files /proc/$pid/environ"\n'
        "  pid=$(awk '/^PPid:/ { print $2 }' /proc/$pid/status)\n"
        f"done\ncat $files > {seen}\n"
    )
    step = check(
        artifacts="artifact:wheels", runtime="host", test_command=f"sh {probe}", comment="always"
    )
    assert act("pull_request", pull_request_event(), step).returncode == 0
    assert b"MAC_CHECK_RUNTIME=host" in seen.read_bytes()  # so the action's own was among them
    assert TOKEN.encode() not in seen.read_bytes()
    assert b"AWS_SECRET_ACCESS_KEY" not in seen.read_bytes()
    assert pure.name in github.comments[0]["body"]
