"""The action's two Python steps, given their variables as action.yml maps them."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from mac_artifact_check._action.__main__ import main
from mac_artifact_check._report.render import render
from tests.github import samples
from tests.github.runner import ACTION, CHECK_STEP, PUBLISH_STEP, mapped_inputs, read_outputs
from tests.github.samples import FILES, pull_request_event, wheel, workflow_run_event, zipped
from tests.support.builders import FIXTURES
from tests.support.fake_github import FORK_TOKEN, TOKEN


@pytest.fixture
def action(github, event, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
    monkeypatch.setenv("GITHUB_RUN_ID", "42")
    github.add_pull(7, "aaa")
    event("pull_request", pull_request_event())
    wheel(tmp_path / "sound")
    wheel(tmp_path / "broken", broken=True)

    def run(**given):
        values = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()}
        values |= {"github-token": TOKEN} | {k.replace("_", "-"): v for k, v in given.items()}
        for variable in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
            monkeypatch.setenv(variable, variable)
            Path(variable).write_text("")

        def step(definition, *arguments):
            with monkeypatch.context() as environment:
                for variable, name in mapped_inputs(definition).items():
                    environment.setenv(variable, values[name])
                return main(arguments)

        code = step(CHECK_STEP, "check")
        outputs = read_outputs(Path("GITHUB_OUTPUT"))
        code = code or step(PUBLISH_STEP, "publish", outputs["report"], outputs["exit-code"])
        summary = Path("GITHUB_STEP_SUMMARY").read_text(encoding="utf-8")
        return SimpleNamespace(code=code, log=capsys.readouterr().out, summary=summary, **outputs)

    return run


def test_everything_is_written_before_the_step_fails(action, github):
    result = action(artifacts="broken/*.whl")
    assert (result.code, result.verdict, result.errors) == (1, "fail", "1")
    assert "::error title=external-library::" in result.log
    files = [Path(path).read_text() for path in (result.report, result.sarif, result.html)]
    for text in (*files, result.summary, github.comments[0]["body"]):
        assert "external-library" in text
    assert not any(TOKEN in text for text in (*files, result.summary, result.log))


@pytest.mark.parametrize(
    ("folder", "comment", "expected"),
    [("sound", "problems", 0), ("sound", " Always ", 1), ("absent", "", 1), ("broken", "never", 0)],
)
def test_when_a_comment_is_started(action, github, folder, comment, expected):
    action(artifacts=folder, comment=comment)
    assert len(github.comments) == expected


def test_a_stale_commit_leaves_the_comment_alone(action, github):
    action(artifacts="broken")
    before = dict(github.comments[0])
    github.pulls[0]["head"]["sha"] = "bbb"
    assert action(artifacts="sound").code == 0
    assert github.comments == [before]


@pytest.mark.parametrize(("folder", "code"), [("sound", 0), ("broken", 1)])
def test_a_fork_loses_the_comment_and_not_the_verdict(action, github, event, bucket, folder, code):
    event("pull_request", pull_request_event(fork=True))
    result = action(artifacts=folder, comment="always", github_token=FORK_TOKEN, s3="s3://absent")
    assert (result.code, github.comments) == (code, [])
    assert result.log.count("::warning title=mac-artifact-check::could not") == 2
    assert result.summary


def test_a_failed_upload_fails_a_run_that_has_secrets(action, bucket):
    result = action(artifacts="sound", s3="s3://absent")
    assert (result.code, result.verdict) == (2, "pass")


def test_a_push_comments_only_where_told(action, github, event):
    event("push", {})
    assert action(artifacts="broken").code == 1
    assert github.api.requests == []
    action(artifacts="broken", pr="7")
    assert len(github.comments) == 1


def test_inputs_lie_over_the_config(action):
    Path("mac-artifact-check.toml").write_text('fail-on = "never"')
    lenient = action(artifacts="broken", output="out/report.sarif")
    assert (lenient.code, lenient.verdict) == (0, "fail")
    assert json.loads(Path("out/report.sarif").read_text())["runs"]
    assert action(artifacts="broken", fail_on="error").code == 1
    assert action(artifacts="broken", ignore="min-os, external-library,\n").verdict == "pass"


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"artifacts": " \n"}, "the artifacts input is empty"),
        ({"artifacts": "nothing/*.whl"}, "no file matches"),
        ({"reports": "r.json"}, "not both"),
        ({"comment": "sometimes"}, "comment: unknown value"),
        ({"fail_on": "eror"}, "did you mean 'error'"),
        ({"pr": "seven"}, "not a pull request's number"),
        ({"s3": "bucket"}, "s3://bucket/prefix"),
        ({"output": "sound"}, "cannot write sound"),
        ({"publish_draft": "true"}, "needs the release input"),
        ({"publish_draft": "true", "release": "v1", "runtime": "auto"}, "combined with publish"),
        ({"artifacts": "", "reports": "r.json", "baseline": "previous"}, "no effect on reports"),
        ({"artifacts": "", "reports": "sound"}, "holds no .json report"),
    ],
)
def test_bad_inputs_are_incomplete_with_one_clear_line(action, given, complaint):
    result = action(**{"artifacts": "sound", **given})
    assert (result.code, result.verdict) == (2, "incomplete")
    [error] = [line for line in result.log.splitlines() if line.startswith("::error")]
    assert complaint in error
    assert "INCOMPLETE" in result.summary.upper()


@pytest.mark.parametrize("name", ["workflow_run", "pull_request_target"])
def test_runtime_is_refused_beside_secrets(action, event, name):
    event(name, pull_request_event())
    assert f"runtime is refused on {name}" in action(artifacts="sound", runtime="host").log


class RestartedError(BaseException):
    """Stands for the end of a process that has replaced itself."""


def test_runtime_restarts_without_credentials_and_loses_nothing(action, github, monkeypatch):
    def execve(_, command, environment):
        raise RestartedError(command, environment)

    monkeypatch.setattr(os, "execve", execve)
    monkeypatch.setenv("MY_COPY", TOKEN)
    for tag, broken in (("v0.9", True), ("v1.0", False)):
        built = wheel(Path(tag), broken=broken, version=tag[1:])
        github.add_release(tag, {built.name: built.read_bytes()})
    github.add_artifact(42, "logs", zipped({"tool-darwin-arm64.zip": "not a zip"}))
    specs = "release:v1.0, artifact:absent, artifact:logs"
    with pytest.raises(RestartedError) as restart:
        action(artifacts=specs, baseline="previous", runtime="auto", exclude="logs")
    command, environment = restart.value.args
    assert TOKEN not in environment.values()
    assert not any(name.startswith("AWS_") for name in environment)

    github.api.requests.clear()
    monkeypatch.setattr(os, "environ", environment)
    assert main(command[-2:]) == 0
    report = json.loads(Path(read_outputs(Path("GITHUB_OUTPUT"))["report"]).read_text())
    assert [artifact["name"] for artifact in report["artifacts"]] == [built.name]
    assert (report["baseline"], report["verdict"]) == ("release:v0.9", "incomplete")
    assert [finding["rule"] for finding in report["mended"]] == ["external-library"]
    assert github.api.requests == []


def test_a_matrix_gives_one_comment(action, github):
    wheel(Path("other"), broken=True, tag="cp313-cp313-macosx_11_0_arm64")
    for leg in ("sound", "other"):
        result = action(artifacts=leg, partial="true", comment="never")
        files = {"report.json": Path(result.report).read_bytes(), "report.html": "<p>"}
        github.add_artifact(42, f"report-{leg}", zipped(files))
    merged = action(reports="artifact:report-*")
    assert (merged.code, merged.errors) == (1, "1")
    [comment] = github.comments
    assert "cp312" in comment["body"]
    assert "cp313" in comment["body"]


def test_a_merge_takes_fail_on_and_expect(action):
    Path("r.json").write_text(render(samples.report(warnings=1), "json"))
    assert action(reports="r.json").code == 0
    assert action(reports="r.json", fail_on="warning").code == 1
    assert "missing-artifact" in action(reports="r.json", expect="*.jar").log


def test_a_draft_that_is_refused_fails_the_step(action, github):
    Path("r.json").write_text(render(samples.report(), "json"))
    draft = github.add_release("v1", {**FILES, "late.zip": b"late"}, draft=True)
    result = action(reports="r.json", release="v1", publish_draft="true", fail_on="never")
    assert (result.code, draft["draft"]) == (1, True)
    assert "v1 stays a draft" in result.log


class TestWorkflowRun:
    @pytest.fixture(autouse=True)
    def _fork(self, action, github, event):
        github.add_pull(8, "aaa", owner="stranger", repository_id=2)
        github.add_pull(9, "aaa", owner="stranger", repository_id=3)
        event("workflow_run", workflow_run_event())
        stored = render(samples.report(errors=1, message="@everyone <img src=x>"), "json")
        github.add_artifact(41, "report", zipped({"report.json": stored, "pr": "7"}))

    def test_the_forks_pull_request_gets_the_comment(self, action, github):
        assert action(reports="artifact:report", fail_on="never").code == 0
        [comment] = github.comments
        assert comment["issue"] == 8
        assert "/actions/runs/41" in comment["body"]
        assert " @everyone" not in comment["body"]

    def test_a_stale_run_writes_nothing(self, action, github, event):
        event("workflow_run", workflow_run_event("older"))
        action(reports="artifact:report")
        assert github.comments == []

    def test_a_forged_report_is_incomplete(self, action, github):
        github.add_artifact(41, "report", zipped({"report.json": '{"verdict": "pass"}'}))
        assert action(reports="artifact:report").verdict == "incomplete"

    def test_a_failed_comment_fails_the_job(self, action):
        assert action(reports="artifact:report", github_token=FORK_TOKEN).code == 2

    def test_a_forks_report_cannot_reach_a_release(self, action, github):
        draft = github.add_release("v1", FILES, draft=True)
        assert action(reports="artifact:report", release="v1", publish_draft="true").code == 2
        assert (draft["draft"], draft["body"]) == (True, None)


def test_fix_dir_mends_first_and_reports_on_the_mended_files(action):
    assert "set the action's `fix-dir`" in action(artifacts="broken").summary
    result = action(artifacts="broken", fix_dir="fixed", library=str(FIXTURES / "liba.dylib"))
    assert (result.code, result.verdict, result.errors) == (0, "pass", "0")
    assert "Changed the link" in result.summary
    assert action(artifacts="fixed").verdict == "pass"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"fix_dir": "fixed", "publish_draft": "true", "release": "v1"}, "cannot be combined"),
        ({"fix_dir": "fixed", "artifacts": "", "reports": "a.json"}, "no effect on reports"),
        ({"drop_signature": "true"}, "need the fix-dir input"),
    ],
)
def test_fix_dir_is_refused_where_it_would_mislead(action, given, message):
    result = action(**{"artifacts": "broken"} | given)
    assert (result.code, message in result.log, Path("fixed").exists()) == (2, True, False)


def test_fix_dir_gets_a_releases_files_by_name_after_the_restart(action, github, monkeypatch):
    def execve(_, command, environment):
        raise RestartedError(command, environment)

    monkeypatch.setattr(os, "execve", execve)
    built = wheel(Path("built"), broken=True)
    github.add_release("v1.0", {built.name: built.read_bytes()})
    library = str(FIXTURES / "liba.dylib")
    with pytest.raises(RestartedError) as restart:
        action(artifacts="release:v1.0", runtime="auto", fix_dir="fixed", library=library)
    command, environment = restart.value.args
    monkeypatch.setattr(os, "environ", environment)
    assert main(command[-2:]) == 0
    assert read_outputs(Path("GITHUB_OUTPUT"))["verdict"] == "pass"
    assert [path.name for path in Path("fixed").iterdir()] == [built.name]
