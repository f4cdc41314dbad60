from dataclasses import replace

import pytest

from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._model import Finding, NotChecked, Report, Run
from mac_artifact_check._pipeline.merge import merge
from mac_artifact_check._settings import Ignore
from mac_artifact_check._versions import MacOS
from tests.jvm.jars import ELF, OTHERS, classes
from tests.release.support import BROKEN, LINUX, SOUND, tag, wheels
from tests.support.builders import check, doubts, faults, fixture, make_zip

MISSING = ["error:missing-artifact"]


@pytest.fixture
def leg(tmp_path_factory):
    def run(*tags, files=SOUND, partial=True, **settings):
        folder = wheels(tmp_path_factory.mktemp("leg"), *tags, files=files)
        return check(folder, partial=partial, **settings)

    return run


def test_coverage_is_worked_out_over_all_legs(leg):
    linux = leg(tag("cp312", LINUX), tag("cp313", LINUX), ignore=(Ignore("min-os"),))
    whole = merge([linux, leg(tag()), leg(tag("cp313"))])
    assert (whole.verdict, whole.partial) == ("pass", False)
    assert whole.not_checked == whole.notices == ()
    assert faults(merge([linux, leg(tag())])) == MISSING
    assert faults(merge([linux, leg(tag())], partial=True)) == []


@pytest.mark.parametrize("partial", [False, True])
def test_a_gap_goes_only_when_another_leg_fills_it(leg, partial):
    linux = leg(tag("cp312", LINUX), partial=False)
    assert faults(merge([linux, leg(tag())], partial=partial)) == []
    assert faults(merge([linux, leg(tag("cp313"))], partial=partial)) == MISSING
    assert faults(merge([linux, linux], partial=partial)) == MISSING
    assert faults(merge([linux], partial=partial)) == MISSING


def test_expect_is_met_by_any_leg(leg):
    linux = leg(tag("cp312", LINUX), expect=("*cp312*arm64*",))
    assert faults(linux) == MISSING
    assert faults(merge([linux, leg(tag())], partial=True)) == []
    assert faults(merge([linux, leg(tag("cp313"))], partial=True)) == MISSING


def test_an_ignore_in_one_leg_does_not_excuse_another(leg):
    ignore = (Ignore("missing-artifact"),)
    lenient = leg(tag("cp312", LINUX), partial=False, ignore=ignore)
    assert faults(merge([lenient, leg(tag("cp312", LINUX), partial=False)])) == MISSING
    assert faults(merge([lenient, leg(tag("cp313", LINUX), ignore=ignore)])) == []


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("rule", ["missing-artifact", "regression"])
def test_a_stored_verdict_is_never_improved(leg, rule, partial):
    finding = Finding(rule=rule, severity="error", artifact="", message="m", fingerprint="f")
    for stored in (
        Report(findings=(finding,)),
        Report(findings=(replace(finding, severity="warning"),), strict=True),
        Report(not_checked=(NotChecked("", "lost", fatal=True),)),
    ):
        assert merge([stored, leg()], partial=partial).verdict == stored.verdict != "pass"


@pytest.mark.parametrize(
    ("natives", "expected"),
    [(OTHERS, MISSING), ({"native/linux-amd64/liba.so": ELF}, ["warning:missing-artifact"])],
)
def test_a_jar_that_no_leg_judged_whole(tmp_path, leg, natives, expected):
    jar = check(make_zip(tmp_path / "demo-1.0.jar", classes("Plain") | natives), partial=True)
    assert faults(jar) == []
    merged = merge([jar, leg()])
    assert faults(merged) == expected
    assert (ReleaseDoubt.LINUX_NATIVES_ONLY in doubts(merged)) == (expected != MISSING)


def test_runs_on_two_macs_join_in_one_artifact(leg):
    def on(major, evidence):
        report = leg(files=BROKEN)
        run = Run(f"macOS {major} arm64", MacOS(major), "failed")
        return replace(
            report,
            artifacts=(replace(report.artifacts[0], runs=(run,)),),
            findings=(replace(report.findings[0], evidence=evidence),),
        )

    merged = merge([on(15, "confirmed"), leg(files=BROKEN), on(26, "predicted")])
    (artifact,), (finding,) = merged.artifacts, merged.findings
    assert [run.macos.major for run in artifact.runs] == [15, 26]
    assert finding.evidence == "confirmed"


def test_two_files_of_one_name_stay_apart(tmp_path, leg):
    sound, broken = wheels(tmp_path / "a"), wheels(tmp_path / "b", files=BROKEN)
    merged = merge([check(sound), check(broken), check(broken, sound)])
    first, second = merged.artifacts
    assert first.sha256 != second.sha256
    assert [finding.artifact for finding in merged.findings] == [second.id] != [first.id]


def test_a_fault_that_another_leg_still_has_is_not_mended(tmp_path, leg):
    baseline = str(wheels(tmp_path, tag(), tag("cp313"), files=BROKEN))
    mended = leg(tag(), baseline=baseline)
    assert len(mended.mended) == 1
    assert merge([mended, leg(tag("cp313"), files=BROKEN, baseline=baseline)]).mended == ()


def test_files_of_one_name_are_told_apart_by_their_paths(tmp_path):
    for folder, name in (("good", "tool"), ("bad", "tool-homebrew")):
        (tmp_path / folder / "bin").mkdir(parents=True)
        (tmp_path / folder / "bin" / "tool").write_bytes(fixture(name))
    whole, part = check(tmp_path), check(tmp_path / "bad")
    for report in (whole, merge([whole, part])):
        assert {artifact.id for artifact in report.artifacts} == {"good/bin/tool", "bad/bin/tool"}
        assert [f.artifact for f in report.findings if f.severity == "error"] == ["bad/bin/tool"]
