"""Published artifacts with the verdict that each should get, and the score on them.

    python -m tests.corpus.score [wheels] [jars] [jvm] [others]

The cases are model-labelled, from the files' bytes, their wide use, and the public bug reports
that they link. A case's first file is checked; the others are its companions.

    error    the gate fails, and an error from one of `rules` contains `needle`
    warning  a warning or an error from one of `rules` contains `needle`
    fixed    no error from `rules` contains `needle`; the release may have other faults
    clean    the gate passes, with no warning from the rules in `silent`
"""

import json
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from mac_artifact_check._report.render import render
from tests.support.builders import check
from tests.support.published import fetch

SETS = {
    name: [*map(json.loads, Path(__file__).with_name(f"{name}.jsonl").read_text().splitlines())]
    for name in ("wheels", "jars", "jvm", "others")
}
CASES = {case["id"]: case for cases in SETS.values() for case in cases}


@cache
def report_on(case_id):
    artifact, *companions = (fetch(*file) for file in CASES[case_id]["files"])
    return check(artifact, companions=companions)


def holds(case):
    report = report_on(case["id"])
    if any(f.rule in case.get("silent", ()) and f.severity != "note" for f in report.findings):
        return False
    if case["expect"] == "clean" or report.verdict == "incomplete":
        return report.verdict == "pass"
    severities = {
        finding["severity"]
        for finding in json.loads(render(report, "json"))["findings"]
        if finding["rule"] in case["rules"] and case["needle"] in json.dumps(finding)
    }
    if case["expect"] == "warning":
        return bool(severities - {"note"})
    return ("error" in severities) == (case["expect"] == "error")


def warned_among_clean(cases):
    """How many clean cases get a warning, and of how many. Those denied their companions must."""
    clean = [c["id"] for c in cases if c["expect"] == "clean" and not c["id"].endswith("-alone")]
    return sum(bool(report_on(each).count("warning")) for each in clean), len(clean)


def row(name):
    tried = Counter(case["expect"] for case in SETS[name])
    held = Counter(case["expect"] for case in SETS[name] if holds(case))
    scores = [(held[kind], tried[kind]) for kind in ("error", "warning", "fixed", "clean")]
    cells = (f"{part} of {whole}" for part, whole in [*scores, warned_among_clean(SETS[name])])
    return f"| {name} | {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Set | Errors caught | Warnings given | Fixes seen | Clean passed | Clean but warned |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[1:] or SETS:
        print(row(name))
