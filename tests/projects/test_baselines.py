import base64
import json
import subprocess
from pathlib import Path

import pytest

from mac_artifact_check._pipeline.merge import merge
from mac_artifact_check._report.render import render
from mac_artifact_check._report.stored import load_report
from tests.projects.support import LINUX, MAC, module, put
from tests.support.builders import make_wheel


def history(report):
    names = {artifact.id: artifact.project for artifact in report.artifacts}
    return {names[each.artifact]: each.history for each in report.findings}


@pytest.fixture
def published(world):
    world.python("same", tags=[MAC], binary="ext-x86_64.so")
    world.python("cuda", tags=[LINUX])
    world.python("added", tags=[MAC], binary="ext-x86_64.so")
    for version in ("1.0", "2.0"):
        world.python("moved", version, [MAC], "ext-x86_64.so")


@pytest.mark.usefixtures("published")
def test_another_lock_as_the_baseline(world):
    options = {"baseline": world.uv_lock("same", "cuda", "moved", path="old/uv.lock")}
    report = world.check(world.uv_lock("same", "cuda", ("moved", "2.0")), fail_on="new", **options)
    assert (report.verdict, history(report)) == ("pass", {"cuda": "old", "moved": "old"})
    assert not any(name.startswith("same") for name in world.downloads())
    assert "2 errors (none of the errors is new)" in render(report, "text")

    report = world.check("uv.lock", **options)
    assert (report.verdict, history(report)["same"]) == ("fail", "old")

    report = world.check(world.uv_lock("cuda", "added"), fail_on="new", **options)
    assert (report.verdict, history(report)) == ("fail", {"cuda": "old", "added": "new"})


@pytest.mark.usefixtures("published")
def test_a_stored_report_as_a_locks_baseline(world):
    put("old.json", render(world.check(world.uv_lock("cuda", "moved")), "json"))
    lock = world.uv_lock("cuda", ("moved", "2.0"), "added")
    report = world.check(lock, baseline="old.json", fail_on="new")
    assert history(report) == {"cuda": "old", "moved": "old", "added": "new"}


@pytest.mark.usefixtures("published")
def test_a_baseline_under_another_name_is_read_or_refused(world, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    world.uv_lock("cuda", path="old/uv.lock")
    world.uv_lock("cuda", path="uv.lock.orig")
    lock = world.uv_lock("cuda")
    for baseline in ("uv.lock.orig", "~/old/uv.lock"):
        assert history(world.check(lock, baseline=baseline)) == {"cuda": "old"}
    for baseline in ("old", put("notes.md", "Not a lock.")):
        assert world.check(lock, baseline=baseline).verdict == "incomplete"


@pytest.mark.usefixtures("published")
def test_a_stored_report_on_two_locks_keeps_them_apart(world):
    locks = (world.uv_lock("cuda", path="a/uv.lock"), world.uv_lock("same", path="b/uv.lock"))
    options = {"baseline": put("old.json", render(world.check(*locks), "json")), "fail_on": "new"}
    assert world.check(*locks, **options).verdict == "pass"
    world.uv_lock("cuda", "same", path="b/uv.lock")
    assert world.check(*locks, **options).verdict == "fail"


def test_a_baseline_for_another_python_does_not_stop_the_check(world):
    world.python("demo")
    old = world.uv_lock("demo", path="old/uv.lock")
    report = world.check(world.uv_lock("demo", pythons=">=3.13"), baseline=old, python=("3.13",))
    assert (report.verdict, "No earlier uv.lock" in report.notices[-1]) == ("pass", True)


def test_a_change_to_private_packages_alone_passes_if_the_registry_works(world):
    world.python("public")
    world.files["private", "1.0"] = {"private-1.0-py3-none-any.whl": "0" * 64}
    options = {"baseline": world.uv_lock("public", path="old/uv.lock"), "fail_on": "new"}
    lock = world.uv_lock("public", "private")
    world.registry.fail("/pypi/public/", 404)
    assert world.check(lock, **options).verdict == "incomplete"
    assert world.check(lock, **options).verdict == "pass"


def test_a_report_of_the_first_release_is_matched_by_rule_and_path(world):
    known = module("demo", "ext-homebrew.so")
    name = f"demo-1.0-{MAC}.whl"
    artifact = {"id": name, "name": name, "sha256": None, "format": "wheel", "project": "demo"}
    finding = {"rule": "external-library", "severity": "error", "artifact": name, "message": ""}
    findings = [finding | {"fingerprint": "another", "paths": ["demo/ext.so"]}]
    stored = {"schema": 1, "verdict": "fail", "artifacts": [artifact], "not_checked": []}
    options = {"baseline": put("old.json", json.dumps(stored | {"findings": findings}))}

    passed = world.check(make_wheel(Path(), known, version="1.1"), fail_on="new", **options)
    assert passed.verdict == load_report(put("new.json", render(passed, "json"))).verdict == "pass"
    worse = make_wheel(Path(), known | module("demo/b", "ext-homebrew.so"), version="1.2")
    assert world.check(worse, fail_on="new", **options).verdict == "fail"
    strict = world.check(make_wheel(Path(), known, version="1.3"), **options)
    assert merge([passed, strict]).verdict == "fail"
    assert world.check(worse, baseline=put("junk.json", "{}")).verdict == "incomplete"


def on_a_pull_request(monkeypatch, commit):
    event = put("../event.json", json.dumps({"pull_request": {"base": {"sha": commit}}}))
    monkeypatch.setenv("GITHUB_EVENT_PATH", event)


@pytest.mark.usefixtures("published")
def test_previous_is_the_base_branchs_lock_with_its_includes(world, monkeypatch):
    def git(*arguments):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    put("requirements.txt", "-r base.txt\n")
    put("base.txt", "same==1.0\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Base"]):
        git(*arguments)
    on_a_pull_request(monkeypatch, git("rev-parse", "HEAD"))
    options = {"baseline": "previous", "fail_on": "new", "python": ("3.12",)}
    assert "1 package unchanged" in render(world.check("requirements.txt", **options), "text")
    put("base.txt", "same==1.0\nadded==1.0\n")
    assert history(world.check("requirements.txt", **options)) == {"added": "new"}
    report = world.check(world.uv_lock("cuda"), **options)
    assert (report.verdict, "No earlier uv.lock" in report.notices[-1]) == ("fail", True)


@pytest.mark.usefixtures("published")
def test_a_shallow_checkout_gets_the_base_lock_from_github(world, monkeypatch):
    content = base64.b64encode(Path(world.uv_lock("cuda")).read_bytes()).decode()
    world.registry.serve("/repos/o/r/contents/uv.lock", '{"size": 2000000, "sha": "b"}')
    world.registry.serve("/repos/o/r/git/blobs/b", json.dumps({"content": content}))
    world.registry.serve(f"/repos/o/r/git/commits/{'a' * 40}", "{}")
    monkeypatch.setenv("GITHUB_API_URL", world.registry.url)
    monkeypatch.setenv("GITHUB_REPOSITORY", "o/r")
    on_a_pull_request(monkeypatch, "a" * 40)
    report = world.check(world.uv_lock("cuda", "added"), baseline="previous", fail_on="new")
    assert history(report) == {"cuda": "old", "added": "new"}
