import json
import subprocess
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from mac_artifact_check import _model
from mac_artifact_check._errors import UsageError
from mac_artifact_check._report import stored
from mac_artifact_check._report.render import FORMATS, render
from mac_artifact_check._report.stored import SCHEMA_PATH, load_report, to_json
from mac_artifact_check._versions import MacOS, MacOSRange
from tests.report.samples import COMMAND, full_report

SCHEMA = json.loads(SCHEMA_PATH.read_text())
# Written by version 1.0. Never regenerate it: every later version must read it.
SCHEMA_1 = Path(__file__).with_name("schema-1.json")
LEAST_FINDING = {
    "rule": "wrong-arch",
    "severity": "error",
    "artifact": "a",
    "paths": ["a.so"],
    "symbols": [],
    "macos": [{"from": "11.0", "to": "15"}],
    "message": "Intel only",
    "fix": "build for arm64",
    "fingerprint": "f",
}
LEAST = {
    "schema": 1,
    "verdict": "fail",
    "artifacts": [{"id": "a", "name": "a", "sha256": "0", "format": "wheel", "skipped": False}],
    "findings": [LEAST_FINDING],
    "not_checked": [{"artifact": "a", "reason": "why"}],
}


@pytest.fixture
def load(tmp_path):
    def write_and_load(content):
        path = tmp_path / "report.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return load_report(path)

    return write_and_load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_survives_storage(load, encoding):
    assert load(to_json(full_report()).replace("\n", "\r\n").encode(encoding)) == full_report()


def test_the_documented_keys():
    document = json.loads(to_json(full_report()))
    Draft202012Validator.check_schema(SCHEMA)
    Draft202012Validator(SCHEMA).validate(document)
    assert (document["schema"], document["verdict"]) == (1, "fail")
    error, _, warning, _ = document["findings"]
    assert error["macos"] == [{"from": "11.0", "to": None}]
    assert warning["macos"] == [{"from": "12.0", "to": "13.2"}]
    assert COMMAND in error["fix"].splitlines()
    assert document["gate"] == {"from": "14.0", "to": "26"}


@pytest.mark.parametrize(
    ("record", "definition", "derived"),
    [
        (_model.Report, None, {"schema", "verdict"}),
        (_model.Finding, "finding", {"fix"}),
        (_model.Artifact, "artifact", set()),
        (_model.Target, "target", set()),
        (_model.Run, "run", set()),
        (_model.Detail, "detail", set()),
        (_model.IgnoredFinding, "ignored", set()),
        (_model.NotChecked, "not_checked", set()),
        (_model.Change, "change", set()),
    ],
)
def test_the_schema_validates_every_field_that_is_loaded(record, definition, derived):
    names = {f.name for f in fields(record)} if is_dataclass(record) else set(record._fields)
    described = SCHEMA["$defs"][definition] if definition else SCHEMA
    assert described["properties"].keys() == names | derived


def test_a_report_from_version_1_is_read_and_loses_no_key():
    report = load_report(SCHEMA_1)
    assert (report.verdict, report.count("error")) == ("fail", 2)
    assert report.artifacts[0].runs[0].macos == MacOS(15, 6)

    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return all(holds(*pair) for pair in zip(new, old, strict=True))
        return new == old

    assert holds(json.loads(to_json(report)), json.loads(SCHEMA_1.read_text()))


@pytest.mark.parametrize("format", FORMATS)
def test_the_least_keys_suffice_and_unknown_ones_are_tolerated(load, format):
    report = load(LEAST | {"later": 1, "findings": [LEAST_FINDING | {"later": {}}]})
    assert report.findings[0].macos == (MacOSRange(MacOS(11), MacOS.parse("15", upper=True)),)
    assert "build for arm64" in render(report, format)


@pytest.mark.parametrize(
    ("said", "severity", "verdict"),
    [
        ("pass", "error", "fail"),
        ("pass", "warning", "pass"),
        ("fail", "warning", "fail"),
        ("fail", "note", "incomplete"),
        ("incomplete", "error", "incomplete"),
        ("incomplete", "note", "incomplete"),
    ],
)
def test_loading_never_improves_the_verdict(load, said, severity, verdict):
    findings = [LEAST_FINDING | {"severity": severity}]
    assert load(LEAST | {"verdict": said, "findings": findings}).verdict == verdict


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not a JSON report"),
        (b"FAIL: 1 error", "--format json"),
        (b"PK\x03\x04\xff\xfe", "is not a JSON report"),
        (b"[" * 100_000, "is not a JSON report"),
        ([], "not of type 'object'"),
        ({"version": "2.1.0"}, "'schema' is a required property"),
        (LEAST | {"schema": 2}, "has schema 2 .* upgrade"),
        (LEAST | {"findings": "x" * 9999}, r"at \$.findings, .* is not of type 'array'"),
        (LEAST | {"findings": [LEAST_FINDING | {"severity": "bad"}]}, r"findings\[0\].severity"),
        (LEAST | {"gate": {"from": "new"}}, r"\$.gate.from"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_report_gets_a_short_reason(load, content, cause):
    with pytest.raises(UsageError, match=f"report.json.*{cause}") as refusal:
        load(content)
    assert len(str(refusal.value)) < 400


def test_a_report_that_is_too_large_or_absent(load, monkeypatch, tmp_path):
    monkeypatch.setattr(stored, "MAX_BYTES", 1 << 20)
    with pytest.raises(UsageError, match="at most 1 MiB"):
        load(LEAST | {"notices": ["x" * (1 << 20)]})
    with pytest.raises(UsageError, match="No such file"):
        load_report(tmp_path / "absent.json")


def test_writing_json_imports_nothing_heavy():
    program = (
        "import sys, mac_artifact_check._cli.commands; from mac_artifact_check import api;"
        "api.render(api.Report(), 'json'); print({'jinja2', 'jsonschema'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
