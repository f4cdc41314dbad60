"""Regenerates the action's hash-pinned requirements from pyproject.toml. Needs uv and an index."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "src" / "mac_artifact_check" / "_action" / "requirements"
# Installed only when the inputs or the files call for them.
EXTRAS = {
    "pypi": {"pypi-simple"},
    "s3": {"boto3"},
    "runtime": {"psutil", "uv"},
    "yaml": {"pyyaml"},
    "dmg": {"libfsapfs-python", "libfshfs-python", "lzfse"},
    "signing": {"asn1crypto", "cryptography"},
}
UNUSED = {"rich"}  # draws progress, and a job's log is no terminal
# PyGithub requires it too, but only to sign in as an App. It is large.
NOT_IN_BASE = {"cryptography"}
# Its later releases have no wheels for Intel Macs.
FOR_INTEL_MACS = "cryptography<49"
HEADER = "# Written by scripts/pin_action_requirements.py; do not edit.\n"


def pin(requirements: list[str], oldest_python: str) -> list[str]:
    """One entry for each package, with the hashes of its files for every platform."""
    command = [
        *(sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--universal"),
        *("--python-version", oldest_python, "--generate-hashes", "--only-binary=:all:"),
        *("--no-header", "--no-annotate", "--no-config"),
    ]
    done = subprocess.run(
        command, input="\n".join(requirements), stdout=subprocess.PIPE, text=True, check=True
    )
    return re.findall(r"^\S.*\n(?: .*\n)*", done.stdout, re.MULTILINE)


def name_of(entry: str) -> str:
    return entry.partition("==")[0]


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    oldest_python = project["requires-python"].removeprefix(">=")
    wanted = {Requirement(line).name: line for line in project["dependencies"]}
    # Resolved together, so that the groups agree on the packages that they share.
    used = [line for name, line in wanted.items() if name not in UNUSED]
    entries = pin([*used, FOR_INTEL_MACS], oldest_python)
    versions = [entry.partition(" \\\n")[0] for entry in entries]

    def closure(names: set[str]) -> set[str]:
        roots = [line for line in versions if name_of(line) in names]
        return set(map(name_of, pin(roots, oldest_python)))

    normalised = {re.sub(r"[-_.]+", "-", name).lower() for name in wanted}
    base = closure(normalised.difference(UNUSED, *EXTRAS.values())) - NOT_IN_BASE
    groups = {"base": base} | {group: closure(names) - base for group, names in EXTRAS.items()}
    FOLDER.mkdir(exist_ok=True)
    for group, names in groups.items():
        text = "".join(entry for entry in entries if name_of(entry) in names)
        (FOLDER / f"{group}.txt").write_text(HEADER + text, encoding="utf-8")


if __name__ == "__main__":
    main()
