from dataclasses import replace

import pytest

from mac_artifact_check._model import NotChecked, Report
from mac_artifact_check._report.markdown import render_markdown
from tests.report.markup import parse_markdown
from tests.report.samples import COMMAND, artifact, finding, full_report

LINKS = [("HTML report", "https://example.org/a (1).html?x=1&y=2"), ("JSON", "s3://bucket/r.json")]


def huge_report():
    names = [f"démo-{n}.whl" for n in range(300)]
    findings = (
        finding(artifact=name, fingerprint=name, severity=severity, commands=(COMMAND,) * 9)
        for name in names
        for severity in ("error", "warning", "note")
    )
    return Report(
        artifacts=tuple(map(artifact, names)),
        findings=tuple(findings),
        not_checked=tuple(NotChecked(name, f"{name} links into torch") for name in names),
    )


@pytest.mark.parametrize("limit", [65_000, 20_000, 6000, 2500, 900, 400])
def test_a_long_report_fits_and_says_what_it_left_out(limit):
    markdown = render_markdown(huge_report(), max_bytes=limit, links=LINKS)
    assert len(markdown.encode()) <= limit
    words = parse_markdown(markdown).text
    assert "300 errors and 300 warnings" in words
    assert "Left out to fit here" in words
    assert words.count("install_name_tool") == words.count(COMMAND)
    if limit >= 6000:
        assert COMMAND in words
        assert "links into torch" in words


@pytest.mark.parametrize("limit", [0, 1, 30, 100])
def test_even_a_tiny_limit_is_kept(limit):
    markdown = render_markdown(full_report(), max_bytes=limit)
    assert len(markdown.encode()) <= limit
    assert markdown.startswith("FAIL: 1 error"[:limit])


def test_a_report_that_fits_is_left_whole():
    whole = render_markdown(full_report())
    assert render_markdown(full_report(), max_bytes=len(whole.encode())) == whole
    assert "Left out" not in whole


def test_errors_are_open_and_warnings_folded_unless_they_fail_the_gate():
    report = full_report()
    opened = render_markdown(report).partition("<details>")[0]
    assert "external-library" in opened and "missing-symbol" not in opened
    only_warnings = replace(report, findings=report.findings[2:3])
    assert "missing-symbol" in render_markdown(only_warnings).partition("<details>")[0]


def test_only_a_pass_is_folded_into_one_line():
    markdown = render_markdown(Report(artifacts=(artifact(),)), folded_pass=True, links=LINKS)
    assert markdown.startswith("<details><summary>✅ Apple Silicon check passed: no faults found")
    assert markdown.rstrip().endswith("</details>")
    assert {"table", "a"} <= set(parse_markdown(markdown).tags)
    assert render_markdown(full_report(), folded_pass=True) == render_markdown(full_report())


def test_links():
    assert (
        "[HTML report](https://example.org/a%20%281%29.html?x=1&y=2) · JSON: `s3://bucket/r.json`"
    ) in render_markdown(Report(), links=LINKS)
