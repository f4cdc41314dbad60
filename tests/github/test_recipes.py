"""The documented recipes, given to the tools that they are written for."""

import re
import subprocess
import zipfile

import pytest
import yaml

from mac_artifact_check._cli import main
from tests.github.runner import ROOT
from tests.github.samples import wheel
from tests.github.test_documented_workflows import examples
from tests.support.builders import make_wheel
from tests.support.fake_github_http import Reply, Server
from tests.support.tools import need, unavailable

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>com.example</groupId><artifactId>demo</artifactId><version>1.0</version>
<build><plugins><plugin>
  <groupId>org.sonatype.central</groupId><artifactId>central-publishing-maven-plugin</artifactId>
  <version>0.10.0</version><extensions>true</extensions>
  <configuration><centralBaseUrl>{url}</centralBaseUrl></configuration>
</plugin></plugins></build></project>"""


def step_with(word):
    jobs = (job for each in examples() for job in yaml.safe_load(each.values[0])["jobs"].values())
    [step] = [step for job in jobs for step in job["steps"] if word in str(step)]
    return step


def test_the_cibuildwheel_recipe_keeps_abi3audit(tmp_path, monkeypatch):
    try:
        from cibuildwheel.options import CommandLineArguments, Options
    except ImportError:
        unavailable("cibuildwheel is not installed")
    monkeypatch.chdir(tmp_path)
    options = Options("macos", CommandLineArguments.defaults(), step_with("CIBW_AUDIT")["env"])
    build = options.build_options("cp312-macosx_arm64")
    assert [line.split()[0] for line in build.audit_command] == ["abi3audit", "mac-artifact-check"]
    assert len(build.audit_requires) == 2


@pytest.mark.published
def test_the_maven_recipe_fills_the_folder_and_uploads_nothing(tmp_path):
    need("mvn")
    central = Server(lambda request: Reply(500, {}))
    (tmp_path / "pom.xml").write_text(POM.format(url=central.url))
    command = step_with("altDeploymentRepository")["run"]
    done = subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True, text=True)
    central.close()
    if "could not be resolved" in done.stdout:
        unavailable("Maven cannot download its plugins")
    assert (done.returncode, central.requests) == (0, []), done.stdout
    assert zipfile.is_zipfile(tmp_path / "staging/com/example/demo/1.0/demo-1.0.jar")


def test_the_pre_commit_hook_fails_a_broken_file_and_passes_another_platforms(tmp_path):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    linux = make_wheel(tmp_path, {}, tag="cp312-cp312-manylinux2014_x86_64")
    for file, status in ((wheel(tmp_path, broken=True), 1), (linux, 0)):
        assert re.search(hook["files"], file.name)
        assert main([*hook["entry"].split()[1:], str(file)]) == status


def test_the_sarif_recipe_may_read_its_run_and_skips_an_incomplete_report():
    jobs = (job for each in examples() for job in yaml.safe_load(each.values[0])["jobs"].values())
    [job] = [job for job in jobs if "upload-sarif" in str(job)]
    assert job["permissions"]["actions"] == "read"
    assert "verdict != 'incomplete'" in step_with("upload-sarif")["if"]
