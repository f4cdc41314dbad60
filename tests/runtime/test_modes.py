import pytest

from mac_artifact_check._errors import UsageError
from mac_artifact_check._pipeline import confirm
from mac_artifact_check._runtime.host import RuntimeHost
from tests.support.builders import check, fixture, make_wheel


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    monkeypatch.setattr(confirm, "this_host", lambda: RuntimeHost("Linux", "x86_64"))
    return make_wheel(tmp_path, {"ext.so": fixture("ext.so")}, tag="cp312-abi3-macosx_99_0_arm64")


def test_auto_says_that_it_ran_nothing_off_a_mac(wheel):
    (gap,) = check(wheel, runtime="auto", test_command="false").not_checked
    assert not gap.fatal
    assert "nor was the test command" in gap.reason
    assert "Linux x86_64" in gap.reason


def test_require_is_refused_off_a_mac(wheel):
    with pytest.raises(UsageError, match="native arm64 Mac"):
        check(wheel, runtime="require")


@pytest.mark.parametrize("event", ["workflow_run", "pull_request_target"])
def test_privileged_events_are_refused(wheel, monkeypatch, event):
    monkeypatch.setenv("GITHUB_EVENT_NAME", event)
    with pytest.raises(UsageError, match=event):
        check(wheel, runtime="auto")


def test_another_machines_artifact_is_listed_as_not_run(wheel):
    report = check(wheel, runtime="host")
    assert [run.outcome for run in report.artifacts[0].runs] == ["not-run"]
    assert "not meant for this machine" in report.not_checked[-1].reason
