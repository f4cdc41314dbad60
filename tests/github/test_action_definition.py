import re
import subprocess
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mac_artifact_check._action import inputs
from mac_artifact_check._cli.arguments import build_parsers
from tests.github.runner import ACTION, CHECK_STEP, INSTALL_STEP, PUBLISH_STEP, ROOT, mapped_inputs
from tests.support.tools import need


def names_read(reader, monkeypatch):
    names = {"github-token"}  # the clients read it as GITHUB_TOKEN
    monkeypatch.setattr(inputs, "text", lambda name: names.add(name) or "x" * (name == "artifacts"))
    reader.read()
    return names


def test_inputs_mappings_and_reads_are_one_set(monkeypatch):
    publishing = names_read(inputs.PublishInputs, monkeypatch)
    everything = publishing | names_read(inputs.CheckInputs, monkeypatch)
    assert set(ACTION["inputs"]) == everything
    for step, names in ((CHECK_STEP, everything), (PUBLISH_STEP, publishing)):
        expected = {inputs.variable(name): name for name in names - {"github-token"}}
        assert mapped_inputs(step) == {**expected, "GITHUB_TOKEN": "github-token"}


def test_every_flag_has_an_input():
    _, commands = build_parsers()
    usage = commands["check"].format_help() + commands["publish"].format_help()
    flags = set(re.findall(r"^  --([a-z0-9-]+)", usage, re.MULTILINE))
    assert flags - set(ACTION["inputs"]) == {"key"}  # which is comment-key


def test_every_input_and_output_is_documented():
    page = (ROOT / "docs" / "action.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    assert {*ACTION["inputs"], *ACTION["outputs"]} <= set(re.findall(r"`(.*?)`", first_cells))


def test_the_pins_satisfy_the_project():
    folder = ROOT / "src" / "mac_artifact_check" / "_action" / "requirements"
    text = "".join(path.read_text() for path in folder.glob("*.txt"))
    pins = dict(re.findall(r"^([\w.-]+)==(\S+).* \\\n +--hash=sha256:", text, re.MULTILINE))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        if needed.name != "rich":
            assert pins[canonicalize_name(needed.name)] in needed.specifier
    assert "://" not in text


def test_every_step_can_find_the_library_of_a_python_that_was_moved(tmp_path):
    python, outputs = tmp_path / "bin" / "python", tmp_path / "outputs"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"\n')
    python.chmod(0o755)
    environment = {
        "MAC_CHECK_INTERPRETER": python,
        "GITHUB_OUTPUT": outputs,
        "RUNNER_OS": "Linux",
        "LD_LIBRARY_PATH": "/theirs",
    }
    seen = subprocess.check_output([need("bash"), "-ec", INSTALL_STEP["run"]], env=environment)
    assert seen.decode() == f"{tmp_path}/lib:/theirs\n"
    assert outputs.read_bytes() == b"library-path=" + seen
    for step in (CHECK_STEP, PUBLISH_STEP):
        assert step["env"]["LD_LIBRARY_PATH"] == "${{ steps.install.outputs.library-path }}"
