"""`fix` on the whole corpus, which takes some minutes.

    python -m tests.corpus.mend

Each case in MENDABLE must lose its labelled finding and be left with no error, and each artifact
that has no error or warning must come out byte for byte the same.
"""

import filecmp
import json
import sys
import tempfile
from pathlib import Path

from mac_artifact_check import api
from tests.corpus.score import CASES, report_on
from tests.fix.support import assert_unpacks
from tests.support.published import fetch

RAISE, DROP = {"raise_min_macos": True}, {"drop_signature": True}
# The cases that their own bytes can mend, with the flags that they need.
MENDABLE = {
    "apple-foundation-models-0.1.7": {},
    "cbcbox-2.935": {},
    "cdpkit-1.1.1": DROP,
    "chdb-core-26.9.0": {},
    "ggsql-jupyter-0.2.7": {},
    "github-copilot-sdk-0.1.23": {},
    "gridfire-0.5.0": {},
    "jffi-1.3.7-native": {},
    "lief-0.12.3": {},
    "maturin-1.10.0": {},
    "microsandbox-0.6.10": {},
    "npm-node-pty-1.1.0": {},
    "onnxruntime-1.12.0": {},
    "opencv-python-4.7.0.68": RAISE,
    "opensim-4.6": {},
    "parry-guard-0.1.4": {},
    "pcaspy-0.8.1": {},
    "proxsuite-0.7.2": {},
    "pykvfinder-0.7.3": {},
    "regex-2021.10.8": {},
    "rocksdict-0.3.29": RAISE,
    "scipy-1.15.3": {},
    "tensorflow-addons-0.18.0": {},
    "tensorflow-addons-0.18.0-cp38": {},
    "tensorflow-addons-0.19.0": {},
    "tensorflow-recommenders-addons-0.8.1": RAISE,
    "wntr-1.3.2": {},
}


def fix(case_id, folder, **flags):
    """The input, the output, and the report on the output."""
    artifact, *companions = (fetch(*file) for file in CASES[case_id]["files"])
    report = api.fix(artifact, out_dir=folder, with_=companions, **flags)
    (output,) = Path(folder).iterdir()
    return artifact, output, report


def is_mended(case_id, folder):
    case, (_, output, report) = CASES[case_id], fix(case_id, folder, **MENDABLE[case_id])
    if output.suffix == ".whl":
        assert_unpacks(output)
    return report.verdict == "pass" and not any(
        finding["rule"] in case["rules"] and case["needle"] in json.dumps(finding)
        for finding in json.loads(api.render(report, "json"))["findings"]
        if finding["severity"] != "note"
    )


def is_sound(case_id):
    report = report_on(case_id)
    return report.verdict == "pass" and not report.count("warning")


def is_unchanged(case_id, folder):
    artifact, output, _ = fix(case_id, folder, **RAISE, **DROP)
    return output.name == artifact.name and filecmp.cmp(artifact, output, shallow=False)


def failing(label, test, case_ids):
    failed = []
    for case_id in case_ids:
        with tempfile.TemporaryDirectory() as folder:
            failed += [] if test(case_id, folder) else [case_id]
    print(f"{label}: {len(case_ids) - len(failed)} of {len(case_ids)}", *failed, flush=True)
    return failed


if __name__ == "__main__":
    failures = failing("Mended", is_mended, MENDABLE)
    failures += failing("Sound and unchanged", is_unchanged, list(filter(is_sound, CASES)))
    sys.exit(bool(failures))
