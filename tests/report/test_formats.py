"""What a reader finds in each format."""

import json
import re
from dataclasses import replace

import pytest

from mac_artifact_check._errors import UsageError
from mac_artifact_check._model import Detail, NotChecked, Report, Run
from mac_artifact_check._report import demangle
from mac_artifact_check._report.render import render
from tests.report.markup import parse_html, parse_markdown
from tests.report.samples import COMMAND, MANGLED, READABLE, artifact, finding, full_report, wheel


@pytest.fixture(params=["text", "markdown", "html"])
def read(request):
    """Renders a report, and returns the words that its reader sees."""
    parse = {"markdown": parse_markdown, "html": parse_html}.get(request.param)

    def words(report):
        rendered = render(report, request.param)
        return " ".join((parse(rendered).text if parse else rendered).split())

    return words


def test_every_part_of_a_report_is_shown(read):
    words = read(full_report())
    for expected in (
        "1 error and 1 warning; 1 finding ignored; 2 artifacts checked for macOS 14.0 to 26.x",
        "predicted to fail, but loaded on macOS 26.0 arm64",
        "Library not loaded: /opt/homebrew/lib/libz.dylib",
        "demo/libcore.dylib",
        COMMAND,
        "delocate-wheel",
        "libkernels",
        READABLE,
        "and 26 more",
        "macOS 12.0 to 13.2",
        "1 new, 1 old, 1 mended",
        "demo/_c.so is built for Intel only",
        "the SDK went from 13.1 to 14.5",
        "manylinux_x86_64",
        "ld 1115.7.3, SDK 14.5",
        "1 bad-signature: signed when installed",
        "the ignore entry for bad-tag matches nothing",
        "pyproject.toml",
    ):
        assert expected in words
    assert MANGLED not in words
    assert "links into torch" in words.rpartition("Not checked")[2]


def test_a_fault_in_twelve_wheels_is_shown_once(read):
    wheels = tuple(wheel(f"cp3{minor}") for minor in range(12))
    findings = tuple(finding(artifact=each.id) for each in wheels)
    assert read(Report(artifacts=wheels, findings=findings)).count("a clean Mac lacks") == 1


@pytest.mark.parametrize("projects", [("a", "b"), ("", "")])
def test_unrelated_packages_keep_their_own_faults_though_their_fingerprints_agree(read, projects):
    artifacts = tuple(artifact(n, project=p) for n, p in zip("ab", projects, strict=True))
    findings = tuple(finding(artifact=name, paths=(f"lib{name}.dylib",)) for name in "ab")
    words = read(Report(artifacts=artifacts, findings=findings))
    assert "liba.dylib" in words and "libb.dylib" in words


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_fold_counts_warnings_as_the_verdict_does(format):
    wheels = (wheel("cp311"), wheel("cp312"))
    findings = tuple(finding(artifact=each.id, severity="warning") for each in wheels)
    rendered = render(Report(artifacts=wheels, findings=findings), format)
    assert rendered.count("1 warning") == 2 and "2 warnings" not in rendered


def test_two_faults_of_one_artifact_stay_apart_though_their_fingerprints_agree(read):
    words = read(Report(findings=(finding(message="needs one"), finding(message="needs two"))))
    assert "needs one" in words and "needs two" in words


def test_commands_are_never_shortened(read):
    commands = tuple(f"codesign --force --sign - {'x' * 3000}{n}.so" for n in range(20))
    words = read(Report(findings=(finding(commands=commands),)))
    assert all(command in words for command in commands)


def test_a_report_says_when_nothing_was_checked_and_no_config_loaded(read):
    words = read(Report(artifacts=(artifact(skipped=True),)))
    assert "othing was checked; 1 file skipped" in words
    assert "none loaded" in words


def test_an_unreadable_artifact_is_never_called_sound(read):
    gap = NotChecked("demo.whl", "the archive is truncated", fatal=True)
    words = read(Report(artifacts=(artifact(),), not_checked=(gap,)))
    assert "1 input could not be checked" in words
    assert "demo.whl: the archive is truncated" in words
    assert "no fault" not in words


def test_a_run_on_linux_confirms_nothing(read):
    ran = artifact(runs=(Run("Linux x86_64", None, "failed"),))
    words = read(Report(artifacts=(ran,), findings=(finding(evidence="confirmed"),)))
    assert "failed on Linux x86_64 (not an Apple Silicon Mac)" in words
    assert "confirmed" not in words and "nothing was run on a Mac" in words


def test_a_run_of_a_linux_wheel_is_neither_skipped_nor_about_macos(read):
    ran = artifact(skipped=True, runs=(Run("Linux x86_64", None, "failed"),))
    report = Report(artifacts=(ran,), findings=(finding(evidence="observed"),))
    words = read(report)
    assert "1 error; 1 artifact run on a machine that is not an Apple Silicon Mac" in words
    assert "skipped" not in words.lower()
    assert "every macOS" not in words + render(report, "sarif")


def test_other_platforms_files_share_one_line(read):
    others = tuple(
        wheel("cp312", platform, skipped=True, skip_reason=f"for {platform}")
        for platform in ("win32", "win_amd64", "linux_i686")
    )
    words = read(Report(artifacts=others, findings=(finding(artifact=""),)))
    assert "1 error; no Apple Silicon build to check; 3 files skipped" in words
    assert words.count("for other platforms") == 1 and "for win32" not in words


def test_a_partial_report_says_so(read):
    assert "a missing arm64 build is not reported" in read(Report(partial=True))
    assert "a missing arm64 build" not in read(Report())


def test_a_pass_by_ignoring_does_not_claim_that_no_fault_was_found(read):
    words = read(Report(artifacts=(artifact(),), ignored=full_report().ignored))
    assert "1 finding ignored" in words and "no faults found" not in words.lower()


@pytest.mark.parametrize(
    ("built", "lines"),
    [
        ({"a.jar": "ABCDE"}, ["A; B; C; and 2 more"]),
        ({"a.jar": "A", "b.jar": "A"}, ["A"]),
        ({"a.jar": "A", "b.jar": ""}, ["A (a.jar)"]),
        ({"a-1-py3.whl": "A", "b-1-py3.whl": "B"}, ["A (a-1-py3.whl)", "B (b-1-py3.whl)"]),
        (
            {"a-1-cp310-cp310.whl": "AB", "a-1-cp39-cp39.whl": "AB", "a-1-cp311-abi3.whl": "B"},
            ["A; B (cp39, cp310)", "B (cp311-abi3)"],
        ),
    ],
)
def test_toolchains_name_their_artifacts_briefly(built, lines):
    artifacts = tuple(artifact(name, toolchains=tuple(tools)) for name, tools in built.items())
    assert re.findall("Built with: (.*)", render(Report(artifacts=artifacts), "text")) == lines


@pytest.mark.parametrize(("format", "code"), [("markdown", "`%s`"), ("html", "<code>%s</code>")])
def test_flags_commands_and_error_messages_are_code_and_descriptions_are_not(format, code):
    details = (("command", "make test"), ("users see", "Killed: 9"), ("users get", "a long wait"))
    advised = finding(
        details=tuple(Detail(*detail) for detail in details),
        advice="Pass --partial, or run `lipo -create`.",
    )
    rendered = render(Report(findings=(advised,)), format)
    assert all(
        code % t in rendered for t in ("make test", "Killed: 9", "--partial", "lipo -create")
    )
    assert "a long wait" in rendered and code % "a long wait" not in rendered


def test_text_hides_notes_and_colour_until_asked():
    plain = render(full_report(), "text")
    assert "a quiet remark" not in plain and "_plain29" not in plain and "\x1b" not in plain
    verbose = render(full_report(), "text", verbose=True)
    assert "a quiet remark" in verbose and "_plain29" in verbose
    coloured = render(full_report(), "text", colour=True)
    assert coloured != plain == re.sub(r"\x1b\[[0-9;]*m", "", coloured)


def test_html_is_one_page_with_the_chain_drawn():
    html = render(full_report(), "html")
    page = parse_html(html)
    assert not page.attributes & {"src", "href"}
    assert "url(" not in html and "@import" not in html
    chain = re.search(r'<ol class="chain">(.*?)</ol>', html)[1]
    assert re.findall("<code>(.*?)</code>", chain) == list(full_report().findings[0].chain)


def test_sarif_has_what_github_requires():
    report = full_report()
    strange = finding(rule="from-a-later-version", artifact="")
    document = json.loads(render(replace(report, findings=(*report.findings, strange)), "sarif"))
    assert document["version"] == "2.1.0" and document["$schema"]
    (run,) = document["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    for rule in rules.values():
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"]
    assert [result["level"] for result in run["results"]] == ["error"] * 3 + ["warning"]
    assert all(result["ruleId"] in rules for result in run["results"])
    assert COMMAND in run["results"][0]["message"]["text"]
    assert READABLE in run["results"][3]["message"]["text"]
    assert run["results"][2]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "release"},
        "region": {"startLine": 1},
    }


@pytest.mark.parametrize(
    ("name", "version", "uri"),
    [
        ("a-2.0rc1-py3-none-macosx_11_0_arm64.whl", "2.0rc1", "a-py3-none-macosx_11_0_arm64.whl"),
        ("my tool-v1.2.3-darwin-arm64.tar.gz", "", "my%20tool-darwin-arm64.tar.gz"),
        ("https://host/a.jar", "", "https%3A%2F%2Fhost%2Fa.jar"),
    ],
)
def test_a_sarif_alert_keeps_its_place_from_release_to_release(name, version, uri):
    report = Report(
        artifacts=(artifact(name, version=version),), findings=(finding(artifact=name),)
    )
    (result,) = json.loads(render(report, "sarif"))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == uri
    assert result["partialFingerprints"] == {"primaryLocationLineHash": "0123456789abcdef:1"}


def test_an_unknown_format():
    with pytest.raises(UsageError, match="use one of text, json"):
        render(Report(), "pdf")


def test_names_are_demangled_within_sentences_but_not_within_paths():
    text = f"needs {MANGLED}, _RNvCs1234_7mycrate3foo and _Zzz. See lib/_Z3foov"
    assert demangle.with_readable_names(text, demangle.demangle_all([text])) == (
        f"needs `{READABLE}`, `mycrate::foo` and _Zzz. See lib/_Z3foov"
    )


def test_hostile_names_stay_mangled_and_spare_the_others():
    doubling = "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    hostile = [f"__Z1f1AIiE{doubling}", "__Z1f" + "P" * 4000 + "i", "__Z1f" + "P" * 10**6 + "i"]
    assert demangle.demangle_all([*hostile, MANGLED]) == {MANGLED: READABLE}
