"""Real Mach-O files and static findings, against what a Mac is scripted to answer."""

import runpy
from pathlib import Path

import pytest

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._pipeline import confirm
from mac_artifact_check._runtime import host, trial
from mac_artifact_check._runtime.causes import cause_in, failure_of
from mac_artifact_check._runtime.observation import Failure, Observation, Step, Trial
from mac_artifact_check._runtime.process import Ended
from mac_artifact_check._versions import MacOS
from tests.runtime.support import only_finding, only_run
from tests.support.builders import check, doubts, fixture, make_wheel

IMPORT = Step("import", "ext", "ext.so", main=True)
INSTALLED = "venv/lib/python3.12/site-packages/ext.so"
OPEN = f"ImportError: dlopen({INSTALLED}, 0x0002): "
LOADED = Observation(IMPORT, loaded=(INSTALLED,))


def refused(message):
    return Observation(IMPORT, Failure(cause_in(OPEN + message), OPEN + message))


@pytest.fixture
def on_a_mac(tmp_path, monkeypatch):
    monkeypatch.setattr(
        confirm, "this_host", lambda: host.RuntimeHost("Darwin", "arm64", MacOS(15, 6))
    )
    monkeypatch.setattr(host, "platform_tags", lambda: ["macosx_11_0_arm64"])

    def run(extension, *observations, runtime="require", **settings):
        monkeypatch.setattr(trial, "run_trial", lambda *_: Trial(observations))
        return check(make_wheel(tmp_path, {"ext.so": extension}), runtime=runtime, **settings)

    return run


@pytest.fixture
def homebrew_link(tmp_path):
    report = check(make_wheel(tmp_path, {"ext.so": fixture("ext-homebrew.so")}))
    return report.artifacts[0].outside_links[0]


def summary(report):
    finding = only_finding(report)
    return finding.rule, finding.evidence, only_run(report).outcome


def test_a_sound_wheel_is_confirmed_on_that_macos(on_a_mac):
    report = on_a_mac(fixture("ext.so"), LOADED)
    assert only_run(report)[:3] == ("macOS 15.6 arm64", (15, 6), "passed")
    assert only_run(on_a_mac(fixture("ext.so"), LOADED, runtime="host")).macos is None


def test_a_predicted_failure_is_confirmed_and_reported_once(on_a_mac, homebrew_link):
    seen = refused(f"Library not loaded: {homebrew_link}\n  Reason: tried: 'x' (no such file)")
    test = Observation(Step("test", "t", main=True), failure_of(Ended(1, seen.failure.message)))
    report = on_a_mac(fixture("ext-homebrew.so"), seen, test)
    assert summary(report) == ("external-library", "confirmed", "failed")


@pytest.mark.parametrize("field", ["borrowed", "hosts_own"])
def test_loading_from_homebrew_confirms_the_link(on_a_mac, homebrew_link, field):
    stem = homebrew_link.rpartition("/")[2].partition(".")[0]
    seen = LOADED._replace(**{field: (f"/opt/homebrew/Cellar/x/1.2/lib/{stem}.9.1.dylib",)})
    report = on_a_mac(fixture("ext-homebrew.so"), seen)
    assert summary(report) == ("external-library", "confirmed", "failed")


def test_a_kill_confirms_a_bad_signature(on_a_mac):
    tampered = bytearray(fixture("ext.so"))
    tampered[0x3000] ^= 1
    report = on_a_mac(bytes(tampered), Observation(IMPORT, failure_of(Ended(-9, ""))))
    assert summary(report) == ("bad-signature", "confirmed", "failed")


def test_a_bad_signature_that_loads_contradicts_nothing(on_a_mac):
    report = on_a_mac(fixture("ext-unsigned.so"), LOADED)
    assert summary(report) == ("bad-signature", "predicted", "not-run")


def test_a_prediction_is_contradicted_only_if_its_file_was_loaded(on_a_mac):
    broken = fixture("ext-homebrew.so")
    assert summary(on_a_mac(broken, LOADED)) == ("external-library", "contradicted", "passed")
    unreached = on_a_mac(broken, Observation(IMPORT))
    assert summary(unreached) == ("external-library", "predicted", "not-run")


def test_another_cause_is_a_finding_of_its_own(on_a_mac):
    report = on_a_mac(
        fixture("ext-homebrew.so"), refused("symbol not found in flat namespace '_x'")
    )
    errors = {(f.rule, f.evidence, f.symbols) for f in report.findings if f.severity == "error"}
    assert errors == {
        ("external-library", "predicted", ()),
        ("runtime-failure", "observed", ("_x",)),
    }


def test_a_failure_outside_the_chosen_gate_is_a_warning(on_a_mac):
    crash = Observation(IMPORT, failure_of(Ended(-11, "")))
    finding = only_finding(on_a_mac(fixture("ext.so"), crash, min_macos=MacOS(26)))
    assert (finding.severity, str(finding.macos[0])) == ("warning", "macOS 15.6")


def test_the_mac_workflow_fails_wherever_prediction_and_reality_differ(on_a_mac, homebrew_link):
    script = runpy.run_path(str(Path(__file__).parents[2] / ".github/scripts/confirm_on_mac.py"))
    sound, broken = script["Case"]("spec"), script["Case"]("spec", ("external-library",))
    absent = refused(f"Library not loaded: {homebrew_link}")
    for case, extension, seen, agrees in [
        (sound, "ext.so", LOADED, True),
        (sound, "ext.so", absent, False),
        (broken, "ext-homebrew.so", absent, True),
        (broken, "ext-homebrew.so", LOADED, False),
        (broken, "ext-homebrew.so", Observation(IMPORT), False),
    ]:
        differences = script["differences"](case, on_a_mac(fixture(extension), seen))
        assert (not differences) == agrees


def test_a_declared_library_may_bring_others_along(on_a_mac):
    seen = LOADED._replace(borrowed=("/opt/lib/libmpi.dylib", "/opt/lib/libhwloc.dylib"))
    report = on_a_mac(fixture("ext.so"), seen, external_libraries=("libmpi*",))
    assert doubts(report) == {RunDoubt.BROUGHT_ALONG}
