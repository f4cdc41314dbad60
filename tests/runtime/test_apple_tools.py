"""Signed apps and static findings, against stand-ins for codesign and spctl."""

import runpy
import stat
from pathlib import Path

import pytest

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._pipeline import confirm
from mac_artifact_check._runtime import apple_tools, host
from mac_artifact_check._runtime.observation import Tool
from mac_artifact_check._versions import MacOS
from tests.apps.conftest import test_root_is_apples  # noqa: F401
from tests.apps.support import DATA, KIT, MAIN, Zipped, only
from tests.containers.builders import asar, component, dmg, pkg, write_tree
from tests.containers.support import put
from tests.formats.support import Link, gaps
from tests.runtime.support import only_run
from tests.support.builders import check, doubts, faults, fixture

# It logs its arguments, and the files in what it was asked about.
STAND_IN = """#!/bin/sh
[ "$1" = --status ] && echo "assessments {state}" && exit
for last; do :; done
echo "{name} $*" >> {log}
find "$last" ! -type d >> {log}
echo "$last: the words of {name}" >&2
exit {status}
"""


@pytest.fixture
def on_a_mac(tmp_path, monkeypatch):
    mac = host.RuntimeHost("Darwin", "arm64", MacOS(15, 6))
    monkeypatch.setattr(confirm, "this_host", lambda: mac)

    def run(path, codesign=0, spctl=3, state="enabled", runtime="require", **settings):
        for tool, status in ((Tool.CODESIGN, codesign), (Tool.SPCTL, spctl)):
            program = tmp_path / tool.value
            fields = {"name": tool.value, "status": status, "state": state, "log": tmp_path / "log"}
            program.write_text(STAND_IN.format(**fields))
            program.chmod(0o755)
            monkeypatch.setitem(apple_tools.PROGRAMS, tool, str(program))
        return check(path, runtime=runtime, **settings)

    return run


def as_tree(app):
    return {
        name: Link(data.decode()) if stat.S_ISLNK(app.modes[name]) else data
        for name, data in app.items()
        if not name.endswith("/")
    }


def test_an_ad_hoc_app_is_verified_and_refused_as_predicted(on_a_mac, tmp_path):
    report = on_a_mac(Zipped("ad-hoc").save(tmp_path))
    assert faults(report) == ["warning:gatekeeper"]
    assert only(report, "gatekeeper").evidence == "confirmed"
    assert only_run(report)[2:] == ("passed", "codesign accepted 1 of 1, spctl accepted 0 of 1")
    assert "codesign --verify --strict" in (tmp_path / "log").read_text()
    assert faults(on_a_mac(Zipped("ad-hoc").save(tmp_path), signing="ad-hoc")) == []


@pytest.mark.parametrize(("status", "evidence"), [(1, "confirmed"), (0, "contradicted")])
def test_a_broken_seal_is_confirmed_or_contradicted(on_a_mac, tmp_path, status, evidence):
    report = on_a_mac(Zipped("ad-hoc").put(DATA, b"changed").save(tmp_path), codesign=status)
    assert faults(report) == ["error:broken-seal"]
    assert only(report, "broken-seal").evidence == evidence


def test_a_refusal_that_nothing_predicted_is_shown_in_the_tools_words(on_a_mac, tmp_path):
    report = on_a_mac(Zipped("ad-hoc").save(tmp_path), codesign=1, signing="ad-hoc")
    assert (faults(report), only_run(report).outcome) == (["error:runtime-failure"], "failed")
    details = dict(only(report, "runtime-failure").details)
    assert details["codesign says"].endswith("Tiny.app: the words of codesign")


@pytest.mark.usefixtures("test_root_is_apples")
def test_gatekeeper_may_refuse_a_developer_id_until_it_is_notarized(on_a_mac, tmp_path):
    path = Zipped("developer-id").save(tmp_path)
    assert faults(on_a_mac(path, spctl=0)) == []
    assert RunDoubt.NOT_YET_NOTARIZED in doubts(on_a_mac(path))
    assert faults(on_a_mac(path, signing="notarized")) == ["error:runtime-failure"]
    assert faults(on_a_mac(Zipped("stapled").save(tmp_path))) == ["error:runtime-failure"]


def test_an_app_is_copied_out_of_an_image_with_its_links_and_nothing_more(on_a_mac, tmp_path):
    tree = as_tree(Zipped("ad-hoc")) | {DATA + ".asar": asar({"a.node": fixture("ext.so")})}
    on_a_mac(put(tmp_path, "Tiny.dmg", dmg(tree | {"Applications": Link("/Applications")})))
    log = (tmp_path / "log").read_text().splitlines()
    assert [line.split()[0] for line in log if not line.startswith("/")] == ["codesign", "spctl"]
    copied = {line.partition("/work/")[2] for line in log if line.startswith("/")}
    assert len(copied) == len(tree) and f"{KIT}/Versions/Current" in copied


def test_gatekeeper_is_asked_about_an_installer_and_not_the_app_in_it(on_a_mac, tmp_path):
    installer = pkg(component(as_tree(Zipped("ad-hoc")), "/Applications"))
    report = on_a_mac(put(tmp_path, "Tiny.pkg", installer))
    log = (tmp_path / "log").read_text()
    assert "--type install" in log and "--type execute" not in log
    assert f"Applications/{MAIN}" in log
    assert only(report, "gatekeeper").evidence == "confirmed"


def test_what_could_not_be_asked_is_listed(on_a_mac, tmp_path):
    path = Zipped("ad-hoc").save(tmp_path)
    report = on_a_mac(path, spctl=0, state="disabled")
    assert "Gatekeeper is turned off" in gaps(report)
    assert only(report, "gatekeeper").evidence == "predicted"
    assert "codesign gave no answer about Tiny.app" in gaps(on_a_mac(path, codesign=2))
    sidecar = f"__MACOSX/{DATA}".replace("data.txt", "._data.txt")
    app = Zipped("ad-hoc").put(sidecar, b"com.apple.cs.CodeDirectory\0")
    assert "were not asked about Tiny.app" in gaps(on_a_mac(app.save(tmp_path)))


def test_the_workflows_small_apps_have_the_faults_that_it_expects(on_a_mac, tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[2] / ".github/scripts/confirm_on_mac.py"))

    def stand_in(program, *arguments):
        if program == "ditto":
            write_tree(arguments[-1], as_tree(Zipped(arguments[-2].stem)))

    script["app_cases"].__globals__["run"] = stand_in
    cases = [case for case in script["app_cases"](tmp_path) if Path(case.spec).exists()]
    assert len(cases) == 6
    for case in cases:
        assert not script["differences"](case, on_a_mac(case.spec, codesign=len(case.faults)))
