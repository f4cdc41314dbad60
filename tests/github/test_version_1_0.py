"""What users stored with version 1.0 opens whole."""

import json
from pathlib import Path

import pytest

from mac_artifact_check import api
from mac_artifact_check._cli import main
from mac_artifact_check._config.options import build_settings
from mac_artifact_check._pipeline.merge import merge
from mac_artifact_check._report.render import FORMATS
from mac_artifact_check._settings import Ignore
from tests.support.builders import faults

STORED = Path(__file__).parents[1] / "fixtures" / "version-1.0"
MAC, LINUX = STORED / "mac.json", STORED / "linux.json"


def holds(now, before):
    """Whether a JSON value has everything that the other had. Keys may have been added."""
    if isinstance(before, dict):
        return all(holds(now[key], value) for key, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


@pytest.mark.parametrize("path", [MAC, LINUX])
def test_a_report_is_written_back_with_all_that_it_had(path):
    written = json.loads(api.render(api.load_report(path), "json"))
    assert holds(written, json.loads(path.read_text()))


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_renders(format):
    rendered = api.render(api.load_report(MAC), format)
    assert "demo/core/ext.so" in rendered and "demo/plugins/ext.so" in rendered


def test_reports_merge_and_coverage_is_judged_again():
    merged = merge([api.load_report(MAC), api.load_report(LINUX)])
    assert faults(merged) == [
        "error:external-library",
        "error:missing-artifact",
        "warning:unresolved-library",
    ]
    (gap,) = (found for found in merged.findings if found.rule == "missing-artifact")
    assert gap.message.endswith("wheel for cp313")
    assert [found.rule for found in merged.mended] == ["missing-symbol"]
    assert [reason for _, reason in merged.ignored] == ["never loaded"]
    (stale,) = merged.notices  # the others were in use in one of the two jobs
    assert "libgone" in stale


def test_reports_are_published(github):
    github.add_pull(7, "aaa")
    assert main(["publish", str(MAC), str(LINUX), "--pr", "7"]) == 0
    (comment,) = github.comments
    assert "demo/core/ext.so" in comment["body"] and "cp313" in comment["body"]


def test_the_config_file_means_what_it_did():
    settings = build_settings({"config": str(STORED / "mac-artifact-check.toml")})
    assert settings.gate() == api.load_report(MAC).gate
    assert settings.ignore == (Ignore("bad-signature", "demo/samples/*", "never loaded"),)
    assert (settings.required, settings.optional) == (("demo/core/*",), ("demo/plugins/*",))
    assert settings.external_libraries == ("*/libgone.dylib",)
    assert settings.expect == ("demo-*cp312*arm64.whl",)
    assert settings.lockstep == (("demo", "demo-extras"),)
    assert (settings.runtime_timeout, settings.limits.file_bytes) == (60, 8 << 30)
