import gzip
import json
import platform

import pytest

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._formats.package import Origin, Package
from mac_artifact_check._limits import Limits
from mac_artifact_check._runtime.observation import CannotRunError
from mac_artifact_check._runtime.unpack import unpack
from tests.runtime.support import make_tar, only_finding, only_run, run
from tests.support.builders import doubts, faults, make_zip

NAME = f"demo-1.0-linux-{platform.machine()}"
SUBDIR = {"x86_64": "linux-64"}.get(platform.machine(), f"linux-{platform.machine()}")


def conda(folder, name, files, depends=()):
    index = {"name": name, "version": "1.0", "build": "0", "subdir": SUBDIR, "depends": depends}
    return make_tar(
        folder / f"{name}-1.0-0.tar.bz2", {"info/index.json": json.dumps(index), **files}
    )


def test_each_library_is_opened_through_its_links(tmp_path, build):
    files = {
        "lib/libdemo.so": build("jni.c", answer="beside"),
        "lib/libanswer.so.1": build("answer.c"),
    }
    archive = make_tar(tmp_path / f"{NAME}.tar.gz", files, [("lib/libanswer.so", "libanswer.so.1")])
    report = run(archive)
    assert (faults(report), only_run(report).detail) == ([], "2 of 2 library loads passed")


def test_libraries_that_lack_the_same_one_are_one_finding(tmp_path, build):
    files = dict.fromkeys(["liba.so", "libb.so"], build("jni.c", answer="missing"))
    finding = only_finding(run(make_zip(tmp_path / f"{NAME}.zip", files)))
    assert (finding.severity, finding.paths) == ("error", ("liba.so", "libb.so"))


def test_a_program_is_started_only_by_the_test_command(tmp_path, build):
    archive = make_tar(tmp_path / f"{NAME}.tar.gz", {"demo/tool": build("tool.c", "CRASH")})
    assert only_run(run(archive)).outcome == "not-run"
    assert "crashed with SIGSEGV" in only_finding(run(archive, test_command="tool")).message


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_a_bare_program_is_made_executable(tmp_path, build, suffix, pack):
    program = tmp_path / f"{NAME}{suffix}"
    program.write_bytes(pack(build("tool.c")))
    assert only_run(run(program, test_command=f'test "$({NAME})" = 42')).outcome == "passed"


def test_a_conda_package_needs_its_dependencies_as_companions(tmp_path, build):
    package = conda(
        tmp_path, "demo", {"lib/libdemo.so": build("jni.c", answer="beside")}, ["answer >=1"]
    )
    companion = conda(tmp_path, "answer", {"lib/libanswer.so": build("answer.c")})
    assert doubts(run(package)) == {RunDoubt.ABSENT_REQUIREMENT}
    assert only_run(run(package, companions=[companion])).outcome == "passed"


def test_a_damaged_archive_for_this_host_is_no_pass(tmp_path, build):
    archive = make_tar(tmp_path / f"{NAME}.tar.gz", {"libdemo.so": build("jni.c")})
    archive.write_bytes(archive.read_bytes()[:900])
    assert run(archive).verdict == "incomplete"


@pytest.mark.parametrize(
    ("name", "links"),
    [("../escaped", []), ("{outside}/escaped", []), ("up/escaped", [("up", "..")])],
)
def test_nothing_is_written_outside_the_folder(tmp_path, name, links):
    archive = make_tar(tmp_path / "a.tar.gz", {name.format(outside=tmp_path): "x"}, links)
    (tmp_path / "root").mkdir()
    package = Package(origin=Origin(archive, archive.name), format="archive")
    with pytest.raises(CannotRunError, match="leads out"):
        unpack(package, (tmp_path / "root").resolve(), Limits())
    assert not (tmp_path / "escaped").exists()


def test_a_plug_in_takes_symbols_from_its_host(tmp_path, build):
    plug_in = build("jni.c", "PLUG_IN")
    report = run(make_zip(tmp_path / f"{NAME}.zip", {"plug.so": plug_in}))
    assert doubts(report) == {RunDoubt.PLUG_IN}


def test_a_program_may_lend_its_search_paths(tmp_path, build):
    files = {
        "bin/tool": build("tool.c"),
        "plugins/liba.so": build("jni.c", answer="missing"),
        "lib/libanswer.so": build("answer.c"),
    }
    assert doubts(run(make_zip(tmp_path / f"{NAME}.zip", files))) == {RunDoubt.PROGRAM_MAY_FIND_IT}
