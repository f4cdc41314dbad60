"""A report stays readable however much there is to say, and however narrow the terminal."""

import pytest

from mac_artifact_check._model import Artifact, Report
from mac_artifact_check._report.render import render
from tests.report.samples import COMMAND, finding


def wheels(*minors):
    names = [f"demo-1.0-cp3{minor}-cp3{minor}-macosx_11_0_arm64.whl" for minor in minors]
    return tuple(Artifact(id=name, name=name, sha256="0", format="wheel") for name in names)


@pytest.mark.parametrize("columns", [72, 80, 120])
def test_lines_fit_the_terminal_and_commands_stay_whole(columns):
    advice = "Build it again for every processor that you ship to. " * 9
    found = finding(advice=advice, commands=(COMMAND * 3,), artifact=wheels(12)[0].id)
    text = render(Report(artifacts=wheels(12), findings=(found,)), "text", columns=columns)
    assert [line.strip() for line in text.splitlines() if len(line) > columns] == [COMMAND * 3]
    assert advice.strip() in " ".join(text.split())


def test_a_command_within_a_sentence_is_not_broken():
    command = "`uv lock --upgrade-package demo==1.1`"
    advice = f"Use the nearest version that does not have this problem: {command}."
    assert command in render(Report(findings=(finding(advice=advice),)), "text", columns=80)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_thousands_of_findings_do_not_print_megabytes(format):
    many = (finding(fingerprint=str(n), message=f"lib{n} is missing") for n in range(5000))
    rendered = render(Report(findings=tuple(many)), format)
    assert len(rendered) < 200_000
    assert "5000 errors" in rendered and "more" in rendered


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_rows_that_pass_alike_are_folded_and_pythons_are_in_order(format):
    rendered = render(Report(artifacts=wheels(10, 9)), format)
    assert rendered.index("cp39") < rendered.index("cp310")
    folded = render(Report(artifacts=wheels(12, 11, 10, 9)), format)
    assert "cp39" in folded and "and 3 more" in folded and "cp312" not in folded
