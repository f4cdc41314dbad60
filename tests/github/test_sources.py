import zipfile

import pytest

from mac_artifact_check._errors import CheckError, LimitError, SourceError
from mac_artifact_check._limits import Limits
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.release import previous
from mac_artifact_check._sources.specs import resolve
from tests.github.samples import FILES, WHEEL, sha256, workflow_run_event, zipped
from tests.support.builders import check, faults, fixture
from tests.support.fake_github import FORK_TOKEN


@pytest.fixture(autouse=True)
def _run(github, monkeypatch):
    monkeypatch.setenv("GITHUB_RUN_ID", "42")


def fetch(spec, **limits):
    sources = resolve(spec, Settings(limits=Limits(**limits))).files
    files = [file for source in sources for file in source.fetch()]
    for file in files:
        assert (file.sha256, file.has_modes) == (sha256(file.path.read_bytes()), False)
    return files


def contents(spec, **limits):
    return {file.name: file.path.read_bytes() for file in fetch(spec, **limits)}


@pytest.mark.parametrize("draft", [False, True])
@pytest.mark.parametrize("redirect", [False, True])
def test_every_asset_is_fetched(github, draft, redirect):
    github.redirect_assets = redirect
    github.add_release("cli/v1.0+a", FILES, draft=draft)
    for number in range(120):
        github.add_release(f"nightly-{number}")
    assert contents("release:cli/v1.0+a") == FILES


def test_250_assets(github):
    files = {f"{number}.txt": b"%d" % number for number in range(250)}
    github.add_release("v1", files)
    assert contents("release:v1") == files


def test_another_repository_without_a_token(github, monkeypatch):
    github.add_release("v1", FILES)
    monkeypatch.setenv("GITHUB_REPOSITORY", "some/other")
    monkeypatch.delenv("GITHUB_TOKEN")
    assert contents("release:v1?repo=o/r") == FILES


def test_a_bare_release_is_the_events(github, event, monkeypatch):
    github.add_release("v1", FILES)
    with pytest.raises(SourceError, match="needs a tag"):
        fetch("release:")
    monkeypatch.setenv("GITHUB_REF", "refs/tags/v1")
    assert contents("release:") == FILES
    monkeypatch.setenv("GITHUB_REF", "refs/heads/main")
    event("release", {"release": {"tag_name": "v1"}})
    assert contents("release:?repo=o/r") == FILES


def test_an_unfinished_upload_is_pointed_out(github):
    github.add_asset(github.add_release("v1", FILES), "big.zip", b"", state="starter")
    sources, notices = resolve("release:v1", Settings())
    assert [source.name for source in sources] == list(FILES)
    assert notices == ["the upload of big.zip has not finished"]


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ("release:v9", "no release tagged v9"),
        ("release:twice", "2 draft releases"),
        ("release:empty", "has no assets"),
        ("release:v1?rep=o/r", "not of the form"),
        ("artifact:wheel", "no artifact of run 42 matches wheel; it has wheels"),
    ],
)
def test_what_cannot_be_found_is_named(github, spec, complaint):
    for tag in ("twice", "twice", "empty"):
        github.add_release(tag, draft=True)
    github.add_artifact(42, "wheels", zipped(FILES))
    with pytest.raises(SourceError, match=complaint):
        fetch(spec)


def test_a_hidden_draft_names_the_permission(github, monkeypatch):
    github.add_release("v1", FILES, draft=True)
    monkeypatch.setenv("GITHUB_TOKEN", FORK_TOKEN)
    with pytest.raises(SourceError, match="contents: write"):
        fetch("release:v1")


def test_a_download_survives_a_rate_limit_an_outage_and_a_drop(github, waits):
    github.add_release("v1", FILES)
    github.api.fail("/releases/assets/", 403, headers={"Retry-After": "9"})
    github.api.fail("/releases/assets/", 503)
    github.storage.drop("GET")
    assert contents("release:v1") == FILES
    assert waits == [9]


def test_a_wrong_digest_is_refused(github):
    github.add_asset(github.add_release("v1"), WHEEL, b"wheel", digest=f"sha256:{'0' * 64}")
    github.add_artifact(42, "wheels", zipped(FILES), digest=f"sha256:{'0' * 64}")
    for spec in ("release:v1", "artifact:wheels"):
        with pytest.raises(SourceError, match="does not match"):
            fetch(spec)


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("v1.10.0", "v1.9.1"),  # not the newer backport, the draft, the empty one or the candidate
        ("v1.10.0-rc.2", "v1.10.0-rc.1"),
        ("v1.9.0", "1.2"),
        ("cli-v3.0", "cli-v2.0"),
        ("netty-4.1.10.Final", "netty-4.1.9.Final"),
        ("v1.2", None),
        ("nightly", None),
    ],
)
def test_previous_goes_by_version(github, tag, expected):
    for name in ("v1.9.1", "v1.10.0-rc.1", "v1.10.0", "v2.0", "1.2", "cli-v2.0", "nightly"):
        github.add_release(name, FILES)
    github.add_release("netty-4.1.9.Final", FILES)
    github.add_release("v1.9.2", FILES, draft=True)
    github.add_release("v1.9.3", FILES, prerelease=True)
    github.add_release("v1.9.4")
    found = previous(f"release:{tag}?repo=o/r", Settings())
    assert found == (expected and f"release:{expected}?repo=o/r")


def test_wrappers_are_opened_and_raw_files_are_not(github):
    raw = zipped({"demo/__init__.py": ""})
    github.add_artifact(42, "dist-a", zipped({"sub/": "", "sub/a.jar": b"jar"}))
    github.add_artifact(42, "dist.whl", raw, zipped=False)
    archive = github.add_artifact(42, "dist.zip", raw, zipped=False)
    github.blobs[f"/{archive['id']}"].headers["content-type"] = "application/zip"
    github.add_artifact(42, "logs", zipped({"log.txt": ""}))
    assert contents("artifact:dist*") == {"a.jar": b"jar", "dist.whl": raw, "dist.zip": raw}
    assert contents("artifact:dist*") == contents("artifact:dist*")  # and so from the cache


def test_the_newest_of_a_repeated_name_wins_among_250(github):
    github.add_artifact(42, "wheels", zipped({WHEEL: b"old"}), expired=True)
    for number in range(250):
        github.add_artifact(42, f"log-{number}", b"")
    github.add_artifact(42, "wheels", zipped({WHEEL: b"new"}))
    assert contents("artifact:wheels") == {WHEEL: b"new"}


def test_workflow_run_reads_the_run_that_it_follows(github, event):
    github.add_artifact(41, "wheels", zipped(FILES))
    event("workflow_run", workflow_run_event())
    assert contents("artifact:wheels") == FILES


def test_an_expired_artifact(github):
    artifact = github.add_artifact(42, "wheels", zipped(FILES))
    [listed_in_time] = resolve("artifact:wheels", Settings()).files
    artifact["expired"] = True
    with pytest.raises(SourceError, match=r"wheels.*410"):
        listed_in_time.fetch()
    with pytest.raises(SourceError, match="wheels has expired"):
        fetch("artifact:wheels")


def test_members_cannot_choose_where_they_land(github, tmp_path):
    members = {"../../../up.whl": b"1", f"{tmp_path}/top.whl": b"2", "a/x": b"3", "b/x": b"4"}
    github.add_artifact(42, "wheels", zipped(members))
    files = fetch("artifact:wheels")
    assert [file.name for file in files] == ["up.whl", "top.whl", "x", "x"]
    assert all(file.path.parents[1] == tmp_path / "cache" / "files" for file in files)


@pytest.mark.parametrize(
    ("size", "limits", "named"),
    [
        (10, {"members": 1}, "members"),
        (10, {"unpacked_bytes": 15}, "unpacked-bytes"),
        (9000, {"file_bytes": 1000}, "file-bytes"),
        (33 << 20, {}, "expansion"),
    ],
)
def test_a_wrapper_is_held_to_the_limits(github, size, limits, named):
    github.add_artifact(42, "wheels", zipped({"a": bytes(size), "b": bytes(size)}))
    with pytest.raises(LimitError, match=f"--limit {named}="):
        fetch("artifact:wheels", **limits)


@pytest.mark.parametrize(
    "wrapper",
    [
        zipped(FILES)[:-30],
        zipped({}),
        zipped(FILES, zipfile.ZIP_BZIP2),
        zipped({"a": b"content"}, zipfile.ZIP_STORED).replace(b"content", b"damaged"),
    ],
    ids=["truncated", "empty", "bzip2", "damaged"],
)
def test_a_bad_wrapper_is_one_clear_error(github, wrapper):
    github.add_artifact(42, "wheels", wrapper)
    with pytest.raises(CheckError, match="the workflow artifact wheels"):
        fetch("artifact:wheels")


@pytest.mark.parametrize(
    ("for_arm64", "expected"), [("tool", []), ("tool-x86_64", ["error:wrong-arch"])]
)
def test_a_bare_program_is_held_to_its_folder_or_its_artifacts_name(github, for_arm64, expected):
    others = {"dist/tool_darwin_amd64_v1/tool": fixture("liba-x86_64.dylib")}
    github.add_artifact(42, "others", zipped(others))
    github.add_artifact(42, "tool-aarch64-apple-darwin", zipped({"tool": fixture(for_arm64)}))
    report = check("artifact:*")
    assert faults(report) == expected
    assert [a.id for a in report.artifacts if a.skipped] == ["tool_darwin_amd64_v1/tool"]
