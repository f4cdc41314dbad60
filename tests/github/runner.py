"""Reads action.yml and the files through which a step talks to the runner."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
_, INSTALL_STEP, CHECK_STEP, PUBLISH_STEP = ACTION["runs"]["steps"]


def mapped_inputs(step):
    """The input that each of the step's variables is given."""
    found = {name: re.fullmatch(r"\${{ inputs\.(\S+) }}", v) for name, v in step["env"].items()}
    return {name: match[1] for name, match in found.items() if match}


def read_outputs(path):
    found = re.findall(r"^([\w-]+)<<(\w+)\n(.*?)\n\2\n", path.read_text(), re.MULTILINE | re.DOTALL)
    return {name: value for name, _, value in found}
