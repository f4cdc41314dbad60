import json

import pytest

from mac_artifact_check._cli import main
from tests.support.published import CACHE, require_network

pytestmark = pytest.mark.published


@pytest.fixture
def run(capsys):
    require_network()

    def run(arguments):
        code = main(["check", *arguments.split(), "--format=json", f"--cache-dir={CACHE}/cache"])
        return code, json.loads(capsys.readouterr().out)

    return run


def errors(report, rule):
    return [f for f in report["findings"] if (f["rule"], f["severity"]) == (rule, "error")]


def test_unicorn_lost_its_arm64_wheel(run):
    code, report = run("pkg:pypi/unicorn@2.1.2 --baseline pkg:pypi/unicorn@2.1.1")
    (lost,) = errors(report, "regression")
    assert (code, lost["paths"]) == (1, ["unicorn-2.1.1-py2.py3-none-macosx_11_0_arm64.whl"])


def test_onnxruntime_mended_its_folder(run):
    project = "pkg:maven/com.microsoft.onnxruntime/onnxruntime"
    code, report = run(f"{project}@1.12.1 --baseline previous")
    assert (code, report["baseline"]) == (0, f"{project}@1.12.0")
    assert [finding["rule"] for finding in report["mended"]] == ["loader-path"]


def test_torchvision_is_verified_against_torch(run):
    code, report = run("pkg:pypi/torchvision@0.20.1 --fetch-dependencies")
    assert (code, report["not_checked"]) == (0, [])
    assert {finding["severity"] for finding in report["findings"]} <= {"note"}
    assert "Fetched and checked against torch 2.5.1." in report["notices"]


def test_tensorflow_addons_is_broken_on_two_pythons_of_three(run):
    code, report = run("pkg:pypi/tensorflow-addons@0.18.0")
    broken = {finding["artifact"] for finding in errors(report, "unresolved-library")}
    judged = {artifact["id"] for artifact in report["artifacts"] if not artifact["skipped"]}
    name = "tensorflow_addons-0.18.0-{0}-{0}-macosx_11_0_arm64.whl".format
    assert (code, broken) == (1, {name("cp38"), name("cp39")})
    assert judged - broken == {name("cp310")}


def test_tritondse_requires_a_library_that_no_mac_can_install(run):
    code, report = run("pkg:pypi/tritondse@0.1.3 --fetch-dependencies")
    messages = [finding["message"] for finding in errors(report, "missing-dependency")]
    assert code == 1
    assert any("triton-library" in message for message in messages)
