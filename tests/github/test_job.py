from mac_artifact_check._model import NotChecked, Report
from mac_artifact_check._publish import job
from tests.github.runner import read_outputs
from tests.github.samples import report
from tests.report.samples import artifact, finding


def test_an_artifacts_text_gives_the_runner_no_command(capsys):
    hostile = "100%0A\n::add-mask::x\r##[stop-commands]y"
    job.annotate_report(report(errors=1, message=hostile))
    [line] = capsys.readouterr().out.splitlines()
    assert line.startswith("::error title=unresolved-library::")
    assert "100%250A" in line
    assert "##[" not in line


def test_annotations_stay_within_what_the_runner_shows(capsys):
    gap = NotChecked("lost.whl", "not found", fatal=True)
    job.annotate_report(report(errors=30, warnings=2, not_checked=(gap,)))
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == ["::error"] * 8 + ["::warning"] * 2
    assert "lost.whl: not found" in lines[0]
    assert "24 more errors" in lines[7]


def test_one_annotation_for_each_project_that_has_a_fault(capsys):
    artifacts = tuple(artifact(name, project=name[0]) for name in ("a1", "a2", "b1"))
    findings = tuple(finding(artifact=each.id) for each in artifacts)
    job.annotate_report(Report(artifacts=artifacts, findings=findings))
    first, second = capsys.readouterr().out.splitlines()
    assert "::a1 and 1 other: " in first and "::b1: " in second


def test_a_value_cannot_add_an_output(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_OUTPUT", str(tmp_path / "outputs"))
    outputs = {"verdict": "fail", "report": "a\nEOF\nverdict=pass"}
    job.set_outputs(outputs)
    assert read_outputs(tmp_path / "outputs") == outputs


def test_a_huge_summary_is_cut_to_fit(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    job.write_summary(report(errors=1000, message="é" * 900))
    assert 0 < (tmp_path / "summary").stat().st_size <= 1_048_576
