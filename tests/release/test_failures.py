import subprocess
import sys

import pytest

from mac_artifact_check._ecosystems.table import ECOSYSTEMS
from mac_artifact_check._pipeline import examine, failure, intake, judge
from tests.jvm.jars import ARM, OTHERS, WRONG, classes
from tests.release.support import BROKEN, wheels
from tests.support.builders import check, faults, make_zip

STAGES = {
    "opening": (intake, "open_file", lambda origin: [origin]),
    "planning": (ECOSYSTEMS["wheel"], "plan", lambda package: [package.origin]),
    "judging": (examine, "gaps", lambda result: [result.inspection.package.origin]),
    "class path": (judge, "plan_class_path", lambda jars: [jar.origin for jar in jars]),
}


@pytest.fixture(params=STAGES)
def crashing(request, tmp_path, monkeypatch):
    """A folder in which one stage crashes on the files named `odd`."""
    module, name, origins = STAGES[request.param]
    real = getattr(module, name)

    def stage(first, *rest, **options):
        if any(origin.name.startswith("odd") for origin in origins(first)):
            raise KeyError("two\nlines")
        return real(first, *rest, **options)

    monkeypatch.setattr(module, name, stage)
    wheels(tmp_path, files=BROKEN)
    wheels(tmp_path, name="odd")
    make_zip(tmp_path / "demo-1.0.jar", classes("Plain") | OTHERS | {WRONG: ARM})
    make_zip(tmp_path / "odd-1.0.jar", {"README": ""})
    return tmp_path


def test_a_crash_costs_only_its_own_artifact(crashing, monkeypatch):
    monkeypatch.setattr(failure, "RAISE_BUGS", False)
    report = check(crashing)
    assert report.verdict == "incomplete"
    assert faults(report) == ["error:external-library", "error:loader-path"]
    for artifact, reason, _ in (gap for gap in report.not_checked if gap.fatal):
        assert artifact.startswith("odd")
        assert reason.startswith("internal error (KeyError")
        assert "\n" not in reason


def test_a_crash_is_raised_in_this_suite(crashing):
    with pytest.raises(KeyError):
        check(crashing)


def test_optional_stages_are_imported_only_when_asked_for(tmp_path):
    code = "import sys, mac_artifact_check.api as api; api.check(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, wheels(tmp_path)]
    modules = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    stages = {name.rpartition(".")[2] for name in modules if "._pipeline." in name}
    assert "judge" in stages
    assert not stages & {"baseline", "dependencies", "confirm"}
