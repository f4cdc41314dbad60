import json
import sys

import pytest

from mac_artifact_check._doubts.runs import RunDoubt
from tests.runtime.support import make_tar, only_finding, only_run, run
from tests.support.builders import doubts
from tests.support.tools import need

REQUIRES = "module.exports = require('./addon.node')"


def demo(folder, addon, index=REQUIRES, **fields):
    need("npm")
    manifest = {"name": "@org/demo", "version": "1.0.0", "os": [sys.platform], **fields}
    files = {"package.json": json.dumps(manifest), "index.js": index, "addon.node": addon}
    return make_tar(folder / "demo-1.0.0.tgz", {f"package/{n}": c for n, c in files.items()})


def test_a_sound_module_passes_and_its_scripts_do_not_run(tmp_path, build):
    index = "import m from 'module'; m.createRequire(import.meta.url)('./addon.node')"
    scripts = {"install": f"touch {tmp_path}/ran"}
    package = demo(tmp_path, build("addon.c"), index, type="module", scripts=scripts)
    report = run(package, test_command="node -e \"import('@org/demo')\"")
    assert (report.verdict, only_run(report).outcome) == ("pass", "passed")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("defines", "answer", "words"),
    [((), "missing", "could not find libanswer.so"), (("CRASH",), "built-in", "crashed")],
)
def test_the_cause_shows_through_a_loader_that_hides_it(tmp_path, build, defines, answer, words):
    index = f"try {{ {REQUIRES} }} catch {{ throw new Error('reinstall me') }}"
    finding = only_finding(run(demo(tmp_path, build("addon.c", *defines, answer=answer), index)))
    assert finding.severity == "error"
    assert words in finding.message
    assert finding.message.endswith("while loading addon.node")


def test_what_an_install_script_would_build_is_only_a_warning(tmp_path):
    package = demo(
        tmp_path, "", "require('./build/x.node')", scripts={"install": "node-gyp rebuild"}
    )
    report = run(package)
    assert (only_finding(report).severity, only_run(report).outcome) == ("warning", "not-run")
    assert doubts(report) == {RunDoubt.SCRIPT_NOT_RUN}


@pytest.mark.parametrize(
    ("index", "fields", "doubt"),
    [
        ("process.exit(2)", {"bin": "index.js"}, RunDoubt.IS_A_PROGRAM),
        ("require('peer')", {"peerDependenciesMeta": {"peer": {}}}, RunDoubt.OPTIONAL_PEER),
    ],
)
def test_a_main_file_that_cannot_be_required_alone(tmp_path, build, index, fields, doubt):
    report = run(demo(tmp_path, build("addon.c"), index, **fields))
    assert report.verdict == "pass" and doubt in doubts(report)


def test_an_error_whose_words_start_with_exit_is_no_program_exiting(tmp_path, build):
    report = run(demo(tmp_path, build("addon.c"), "throw 'exit strategy'", bin="index.js"))
    assert (report.verdict, doubts(report)) == ("fail", set())
