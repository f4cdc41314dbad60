"""Every workflow that the documentation offers for copying must work as it stands."""

import re
import subprocess

import pytest
import yaml

from tests.github.runner import ACTION, ROOT
from tests.support.tools import need


def examples():
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))):
        blocks = re.findall(r"^```ya?ml\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        for number, block in enumerate(blocks, 1):
            document = yaml.safe_load(block)
            if isinstance(document, list):  # only steps
                job = {"runs-on": "ubuntu-latest", "steps": document}
                block = yaml.safe_dump({"on": "push", "permissions": {}, "jobs": {"example": job}})
            if "jobs" in yaml.safe_load(block):
                yield pytest.param(block, id=f"{page.name}-{number}")


each_example = pytest.mark.parametrize("text", list(examples()))


@each_example
def test_it_uses_only_what_the_action_declares(text):
    workflow = yaml.safe_load(text)
    for job in workflow["jobs"].values():
        assert "permissions" in job or "permissions" in workflow
        for step in job.get("steps", ()):
            if "/mac-artifact-check@" in step.get("uses", ""):
                assert set(step["with"]) <= set(ACTION["inputs"])
                assert ("artifacts" in step["with"]) != ("reports" in step["with"])
                used = re.findall(rf"steps\.{step.get('id')}\.outputs\.([\w-]+)", text)
                assert set(used) <= set(ACTION["outputs"])


@each_example
def test_actionlint_accepts_it(text):
    done = subprocess.run([need("actionlint"), "-"], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
