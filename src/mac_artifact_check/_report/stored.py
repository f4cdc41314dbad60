"""A report as JSON and back. The keys are the model's field names, so the two cannot drift."""

import json
import os
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from mac_artifact_check._errors import UsageError
from mac_artifact_check._model import Finding, NotChecked, Report
from mac_artifact_check._report.escape import json_text
from mac_artifact_check._versions import MacOS, MacOSRange

SCHEMA_VERSION = 1
SCHEMA_PATH = Path(__file__).with_name("report.schema.json")
MAX_BYTES = 32 << 20

_field_types = cache(get_type_hints)


def to_json(report: Report) -> str:
    return json_text({"schema": SCHEMA_VERSION, "verdict": report.verdict, **_encode(report)})


def load_report(path: str | os.PathLike[str]) -> Report:
    """Read a JSON report that anyone may have written. Raises UsageError if it is not one."""
    try:
        with Path(path).open("rb") as file:
            return _parse(file.read(MAX_BYTES + 1))
    except OSError as failure:
        raise UsageError(f"cannot read the report {path}: {failure.strerror}") from None
    except UsageError as failure:
        raise UsageError(f"{path}: {failure}") from None
    except (ValueError, RecursionError) as failure:
        cause = "it is not text" if isinstance(failure, UnicodeDecodeError) else failure
        raise UsageError(
            f"{path} is not a JSON report ({cause}); write one with `check --format json`"
        ) from None


def _parse(content: bytes) -> Report:
    if len(content) > MAX_BYTES:
        raise UsageError(f"a stored report may be at most {MAX_BYTES >> 20} MiB")
    document = json.loads(content)
    _validate(document)
    return _no_better_than(document["verdict"], _decode(Report, _migrated(document)))


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    """Add `stale_settings` to a report from version 1.0, which marked them only by their words."""
    notices = document.get("notices", [])
    return {"stale_settings": [n for n in notices if n.startswith("Stale setting")]} | document


def _validate(document: object) -> None:
    from jsonschema import Draft202012Validator

    version = document.get("schema") if isinstance(document, dict) else None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise UsageError(
            f"this report has schema {version} and this version reads schema {SCHEMA_VERSION}; "
            "upgrade mac-artifact-check"
        )
    validator = Draft202012Validator(json.loads(SCHEMA_PATH.read_bytes()))
    if error := next(validator.iter_errors(document), None):
        # The message opens with the offending value, which may be most of the file.
        cause = error.message if len(error.message) < 160 else f"...{error.message[-120:]}"
        raise UsageError(f"not a mac-artifact-check report: at {error.json_path}, {cause}")


def _no_better_than(verdict: str, report: Report) -> Report:
    """The report, changed if need be so that its verdict is as bad as the one that was stored."""
    if verdict == "fail" and report.verdict == "pass" and report.count("warning"):
        return replace(report, strict=True)
    if verdict != "pass" and report.verdict not in (verdict, "incomplete"):
        gap = NotChecked("", f'a stored report has the verdict "{verdict}"', fatal=True)
        return replace(report, not_checked=(*report.not_checked, gap))
    return report


def _encode(value: Any) -> Any:
    if isinstance(value, MacOS):
        return f"{value.major}.{value.minor}"
    if isinstance(value, MacOSRange):
        return {"from": _encode(value.first), "to": value.last and str(value.last)}
    if isinstance(value, tuple):
        if names := getattr(value, "_fields", None):
            return dict(zip(names, map(_encode, value), strict=True))
        return [_encode(item) for item in value]
    if is_dataclass(value):
        record = {field.name: _encode(getattr(value, field.name)) for field in fields(value)}
        return record | {"fix": value.fix} if isinstance(value, Finding) else record
    return value


def _decode(kind: Any, value: Any) -> Any:
    if value is None:
        return "" if kind is str else None
    if isinstance(kind, UnionType):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    if kind is MacOS:
        return MacOS.parse(value)
    if kind is MacOSRange:
        last = value.get("to")
        return MacOSRange(MacOS.parse(value["from"]), last and MacOS.parse(last, upper=True))
    if get_origin(kind) is tuple:
        return tuple(_decode(get_args(kind)[0], item) for item in value)
    if not isinstance(value, dict):
        return value
    types = _field_types(kind)
    record = kind(**{key: _decode(types[key], value[key]) for key in types if key in value})
    if isinstance(record, Finding) and not record.fix:
        return replace(record, advice=value.get("fix") or "")
    return record
