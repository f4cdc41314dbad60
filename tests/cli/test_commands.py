import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mac_artifact_check import __version__, api
from mac_artifact_check._report.render import FORMATS
from tests.support.builders import fixture, make_wheel

COMMAND = [sys.executable, "-m", "mac_artifact_check"]


def test_a_sound_wheel_passes(cli, sound):
    code, out, err = cli("check", sound)
    assert (code, err) == (0, "")
    assert out.startswith("PASS: no faults found; 1 artifact checked")
    assert "\x1b" not in out


@pytest.mark.parametrize(("fail_on", "code"), [("error", 1), ("warning", 1), ("never", 0)])
def test_fail_on_changes_the_exit_code_and_never_the_verdict(cli, broken, fail_on, code):
    outcome = cli("check", broken, "--fail-on", fail_on, "--format", "json")
    assert (outcome.code, json.loads(outcome.out)["verdict"]) == (code, "fail")


@pytest.mark.parametrize("fail_on", ["error", "never"])
def test_an_unreadable_input_outranks_a_failure_and_costs_no_other_its_report(
    cli, broken, sound, fail_on
):
    sound.write_bytes(sound.read_bytes()[:200])
    code, out, err = cli("check", sound, "--fail-on", fail_on, broken, "absent/*.whl")
    assert code == 2
    assert out.startswith("INCOMPLETE: 2 inputs could not be checked")
    assert "error[external-library]" in out
    assert len(err.splitlines()) == 2
    assert sound.name in err and "absent/*.whl" in err


def test_the_config_in_the_working_directory_is_applied_and_named(cli, broken):
    Path("mac-artifact-check.toml").write_text(
        '[[ignore]]\nrule = "external-library"\npath = "broken/*"\nreason = "documented"\n'
    )
    code, out, _ = cli("check", broken)
    assert code == 0
    assert "1 external-library: documented" in out and "mac-artifact-check.toml" in out


def test_a_limit_is_refused_by_name(cli, sound):
    code, _, err = cli("check", sound, "--limit", "members=1")
    assert code == 2 and "--limit members=" in err


@pytest.mark.parametrize("format", FORMATS)
def test_a_stored_report_renders_as_the_check_did(cli, broken, format):
    code, out, _ = cli("check", broken, "--output", "new/folder/report.json")
    assert code == 1
    assert out.startswith("FAIL: 1 error") and len(out.splitlines()) == 2
    rendered = cli("render", "new/folder/report.json", "--format", format)
    assert rendered == (0, cli("check", broken, "--format", format).out, "")
    assert "external-library" in rendered.out


def test_an_output_that_cannot_be_written_loses_nothing(cli, broken):
    code, out, err = cli("check", broken, "--output", broken / "report.json")
    assert code == 2
    assert "error[external-library]" in out
    assert err.startswith("mac-artifact-check: cannot write")


def test_render_merges_and_the_worst_verdict_stands(cli, broken, sound):
    cli("check", sound, "--output", "a.json")
    cli("check", broken, "--output", "b.json")
    assert cli("render", "a.json", "b.json").out.startswith("FAIL: 1 error; 2 artifacts")


def test_render_judges_coverage_over_the_whole_unless_it_is_partial(cli, tmp_path):
    files = {"demo/a.dylib": fixture("liba-x86_64.dylib")}
    legs = ["cp311.json", "cp312.json"]
    for leg in legs:
        intel = make_wheel(tmp_path, files, tag=f"{leg[:5]}-{leg[:5]}-macosx_10_9_x86_64")
        assert cli("check", intel, "--partial", "--output", leg).code == 0
    assert "error[missing-artifact]" in cli("render", *legs).out
    assert cli("render", *legs, "--partial").out.startswith("PASS: nothing was checked")
    alone = cli("render", legs[0]).out
    assert alone.startswith("PASS") and "Partial: these files are only part of a release" in alone


@pytest.mark.parametrize("event", ["workflow_run", "pull_request_target"])
def test_no_code_is_run_on_a_privileged_event(cli, sound, monkeypatch, event):
    monkeypatch.setenv("GITHUB_EVENT_NAME", event)
    code, _, err = cli("check", sound, "--runtime", "host")
    assert code == 2 and event in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "required: COMMAND"),
        (["chek"], "invalid choice: 'chek'"),
        (["check"], "required: SPEC"),
        (["check", "a", "--min", "14"], "unrecognized arguments: --min"),
        (["check", "a", "--basline", "b"], "unknown flag --basline; did you mean --baseline?"),
        (["check", "a", "--min_macos=14"], "did you mean --min-macos?"),
        (["check", "a", "--format", "pdf"], "invalid choice: 'pdf'"),
        (["check", "a", "--ignore", "minos"], "did you mean 'min-os'"),
        (["check", "a", "--config", "x\n::error::##[y]"], "cannot read the config"),
        (["explain", "loader_path"], "did you mean 'loader-path'"),
        (["render", "absent.json"], "cannot read the report absent.json"),
        (["publish", "a.json"], "--pr, --release or --s3"),
        (["publish", "a.json", "--publish-draft"], "needs --release"),
    ],
)
def test_bad_usage_gets_one_line(cli, arguments, cause):
    code, out, err = cli(*arguments)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err and "##[" not in err


@pytest.mark.parametrize(
    ("failure", "code", "said"),
    [
        (KeyError("x"), 2, "internal error: KeyError('x')"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_no_traceback(cli, monkeypatch, failure, code, said):
    def fail(*_):
        raise failure

    monkeypatch.setattr("mac_artifact_check._pipeline.check.run", fail)
    outcome = cli("check", "a")
    assert outcome.code == code
    assert said in outcome.err and len(outcome.err.splitlines()) == 1


def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(broken):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check", broken], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_output_is_utf_8_whatever_the_locale(broken):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [*COMMAND, "check", broken, "--format", "markdown"]
    assert "❌" in subprocess.run(command, capture_output=True, env=environment).stdout.decode()


def test_version_imports_only_itself():
    program = (
        "import sys; before = set(sys.modules); from mac_artifact_check._cli import main;"
        "main(['--version']); print(*sorted(set(sys.modules) - before))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).splitlines() == [
        f"mac-artifact-check {__version__}",
        "mac_artifact_check mac_artifact_check._cli mac_artifact_check._cli.program",
    ]


@pytest.mark.parametrize("command", ["check", "render", "publish", "explain"])
def test_help(cli, command):
    code, out, _ = cli(command, "--help")
    assert code == 0 and out.startswith(f"usage: mac-artifact-check {command}")


def test_the_python_interface(broken, sound):
    report = api.check(broken, with_=[sound], min_macos=14)
    assert (report.verdict, report.findings[0].rule) == ("fail", "external-library")
    Path("report.json").write_text(api.render(report, "json"))
    assert api.load_report("report.json") == report
    assert api.check(broken, ignore="external-library").verdict == "pass"
    assert api.check("absent.whl").verdict == "incomplete"
    with pytest.raises(api.UsageError, match="did you mean 'fail-on'"):
        api.check(sound, failon="never")
