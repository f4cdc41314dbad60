"""The report as SARIF 2.1.0, within what GitHub code scanning accepts."""

import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from mac_artifact_check import __version__
from mac_artifact_check._model import Artifact, Report
from mac_artifact_check._project import Location
from mac_artifact_check._report.escape import json_text
from mac_artifact_check._report.shown import ShownFinding, gather
from mac_artifact_check._report.templating import clip
from mac_artifact_check._report.verdict import gap_line
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.registry import RULES
from mac_artifact_check._text import printable

_MOST_RESULTS = 5000  # GitHub keeps no more
_MOST_LISTED = 5
_VERSION = re.compile(r"[-_]v?\d+(?:\.\d+)+")


def render_sarif(report: Report) -> str:
    alerts = (finding for finding in report.findings if finding.severity != "note")
    faults = gather(alerts, report.artifacts, across_artifacts=False)[:_MOST_RESULTS]
    # A stored report may come from a later version, with rules that this one lacks.
    unknown = sorted({fault.finding.rule for fault in faults} - RULES.keys())
    rules = [*RULES.values(), *(Rule(name, name, name, "", name) for name in unknown)]
    run = {
        "tool": {
            "driver": {
                "name": "mac-artifact-check",
                "version": __version__,
                "rules": [_rule(rule) for rule in rules],
            }
        },
        "invocations": [_invocation(report)],
        "results": _results(
            faults, {artifact.id: _place(artifact) for artifact in report.artifacts}
        ),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json_text({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    advice = "\n\n".join(filter(None, (rule.cause, rule.severity, rule.remedy)))
    return {
        "id": rule.id,
        "shortDescription": {"text": clip(rule.summary, 1024)},
        "fullDescription": {"text": clip(rule.cause, 1024)},
        "help": {"text": advice},
    }


def _invocation(report: Report) -> dict[str, Any]:
    return {
        "executionSuccessful": report.verdict != "incomplete",
        "toolExecutionNotifications": [
            {
                "level": "error" if gap.fatal else "note",
                "message": _message([f"not checked: {clip(gap_line(gap))}"]),
            }
            for gap in report.not_checked
        ],
    }


def _results(faults: list[ShownFinding], places: dict[str, Location]) -> list[dict[str, Any]]:
    results = []
    seen: Counter[tuple[str, str]] = Counter()
    for fault in faults:
        finding = fault.finding
        uri, line = places.get(finding.artifact, Location("release"))
        seen[uri, finding.fingerprint] += 1
        location = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}
        identity = f"{finding.fingerprint}:{seen[uri, finding.fingerprint]}"
        results.append(
            {
                "ruleId": finding.rule,
                "level": finding.severity,
                "message": _message(_lines(fault)),
                "locations": [{"physicalLocation": location}],
                "partialFingerprints": {"primaryLocationLineHash": identity},
            }
        )
    return results


def _place(artifact: Artifact) -> Location:
    """A lock's line, or else the file's name without its version: a new path makes a new alert."""
    if artifact.dependency:
        file, line = artifact.dependency.location
        return Location(quote(file, errors="replace"), line)
    name = artifact.name
    if artifact.version:
        name = re.sub(rf"[-_]v?{re.escape(artifact.version)}(?![0-9])", "", name, count=1)
    name = _VERSION.sub("", name).strip(".")
    return Location(quote(name, safe="", errors="replace") or "release")


def _lines(fault: ShownFinding) -> list[str]:
    finding = fault.finding
    lists = {"files": finding.paths, "symbols": fault.symbols}
    lines = [
        finding.message,
        f"in {finding.artifact or 'this release'}" + (fault.macos and f", on {fault.macos}"),
        *(f"{label}: {text}" for label, text in finding.details),
        *(f"{label}: {_some(items)}" for label, items in lists.items() if items),
        finding.severity_reason,
        finding.advice and f"fix: {finding.advice}",
    ]
    return [line for line in (*map(clip, lines), *finding.commands, finding.prevention) if line]


def _some(items: tuple[str, ...]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _message(lines: list[str]) -> dict[str, str]:
    # Even in SARIF's plain text, [text](target) is a link.
    return {"text": "\n".join(map(printable, lines)).replace("](", "]\\(")}
