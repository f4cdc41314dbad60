import pytest

from mac_artifact_check._model import IgnoredFinding, NotChecked, Report, Run, Target
from mac_artifact_check._report.coverage import coverage
from mac_artifact_check._report.matrix import headings, rows
from mac_artifact_check._versions import MacOS, MacOSRange
from tests.report.samples import artifact, finding, wheel

SINCE_15_4 = (MacOSRange(MacOS(15, 4)),)


def row(*findings, gaps=(), ignored=(), **fields):
    report = Report(
        artifacts=(artifact(**fields),), findings=findings, not_checked=gaps, ignored=ignored
    )
    return rows(report)[0]


def states(*findings, **fields):
    return " ".join(cell.state for cell in row(*findings, **fields).cells)


def on_26(outcome):
    return (Run("macOS 26.1 arm64", MacOS(26, 1), outcome),)


def test_each_column_has_the_worst_finding_of_its_versions():
    assert " ".join(headings(Report())) == "(11) (12) (13) (14) (15.0-15.3) 15.4+ 26 27"
    old = finding(severity="warning", macos=(MacOSRange(MacOS(11), MacOS(13, 2)),))
    findings = (finding(macos=SINCE_15_4), old, finding(severity="note"))
    assert states(*findings, claimed_macos=MacOS(12, 3)) == "n/a warn warn ok ok fail fail fail"


def test_a_fault_below_the_claimed_minimum_does_not_colour_its_column():
    below = finding(macos=(MacOSRange(MacOS(11), MacOS(12, 2)),))
    assert states(below, claimed_macos=MacOS(12, 3)).startswith("n/a ok")


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"gaps": (NotChecked("demo.whl", "truncated", fatal=True),)}, "unchecked"),
        ({"gaps": (NotChecked("demo.whl", "cut", True),), "runs": on_26("passed")}, "unchecked"),
        ({"gaps": (NotChecked("demo.whl", "a dmg"),), "arm64_files": ()}, "unchecked"),
        ({"gaps": (NotChecked("demo.whl", "needs torch"),)}, "partly"),
        ({"ignored": (IgnoredFinding(finding(), "known"),)}, "ignored"),
    ],
)
def test_what_was_not_vouched_for_is_not_shown_as_ok(fields, state):
    assert set(states(**fields).split()) == {state}


@pytest.mark.parametrize(
    ("findings", "outcome", "cell"),
    [
        ((), "passed", ("ok", "confirmed")),
        ((), "not-run", ("ok", "predicted")),
        ((finding(evidence="observed"),), "failed", ("fail", "disagrees")),
        ((finding(evidence="confirmed"),), "failed", ("fail", "confirmed")),
        ((finding(evidence="contradicted"),), "passed", ("ok", "disagrees")),
        ((finding(severity="warning"),), "passed", ("warn", "confirmed")),
    ],
)
def test_a_run_on_a_mac_marks_its_own_column_only(findings, outcome, cell):
    result = row(*findings, runs=on_26(outcome))
    assert result.cells[6] == cell
    assert {other.evidence for other in result.cells[:6] + result.cells[7:]} == {"predicted"}
    assert bool(result.disagreements) == (cell[1] == "disagrees")


def test_a_run_elsewhere_is_no_evidence():
    result = row(finding(evidence="observed"), runs=(Run("Linux x86_64", None, "failed"),))
    assert set(result.cells) == {("ok", "predicted")}


def test_failures_come_first_and_skipped_files_have_no_row():
    artifacts = (artifact("sound"), artifact("linux", skipped=True), artifact("demo.whl"))
    table = rows(Report(artifacts=artifacts, findings=(finding(),)))
    assert [row.artifact.id for row in table] == ["demo.whl", "sound"]


def test_coverage_folds_os_versions_and_puts_apple_silicon_first():
    table = coverage(
        [
            wheel("cp310", "manylinux_2_17_x86_64.manylinux2014_x86_64"),
            wheel("cp39", "macosx_11_0_arm64"),
            wheel("cp310", "macosx_14_0_arm64"),
            artifact(targets=(Target("", "linux-x86_64", False),)),
        ]
    )
    assert table.runtimes == ["", "cp39", "cp310"]
    assert table.platforms == [
        ("macosx_arm64", True, {"cp39", "cp310"}),
        ("linux-x86_64", False, {""}),
        ("manylinux_x86_64", False, {"cp310"}),
    ]
    assert coverage([wheel("cp39")]) is None
