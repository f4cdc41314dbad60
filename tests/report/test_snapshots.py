"""The whole text and Markdown report of typical runs, so that a change of wording shows in review.

To accept a change: UPDATE_SNAPSHOTS=1 python -m pytest tests/report/test_snapshots.py
"""

import os
from pathlib import Path

import pytest

from mac_artifact_check import __version__, api
from mac_artifact_check._report.render import render
from tests.apps.support import SEAL, Zipped
from tests.jvm.jars import ARM, OTHERS, WRONG, classes
from tests.projects.conftest import world  # noqa: F401
from tests.projects.support import LINUX, MAC
from tests.rules.wheels import EXT, IMPORTED, LIBA, binary, linking
from tests.support.builders import check, make_wheel, make_zip

SNAPSHOTS = Path(__file__).with_name("snapshots")
DIST = Path("dist")
PYTHONS = ("cp39", "cp312", "cp313")


def wheels(files, platform="macosx_11_0_arm64"):
    for python in PYTHONS:
        members = {path.replace("312", python[2:]): body for path, body in files.items()}
        make_wheel(DIST, members, tag=f"{python}-{python}-{platform}")


def sound_wheels(_):
    wheels(IMPORTED | {EXT: binary("ext.so")})
    wheels(IMPORTED, "manylinux_2_28_x86_64")
    return check(DIST)


def broken_wheels(_):
    extension = linking("/opt/homebrew/opt/a/lib/liba.dylib", minos="13.0")
    wheels(IMPORTED | {EXT: extension})
    make_wheel(DIST, IMPORTED, tag="cp314-cp314-macosx_11_0_x86_64")
    return check(DIST)


def mended_wheel(_):
    files = {EXT: linking("/Users/builder/lib/liba.dylib"), "demo/liba.dylib": LIBA}
    make_wheel(DIST, IMPORTED | files)
    return api.fix(DIST, out_dir="fixed")


def misplaced_library_in_a_jar(_):
    return check(make_zip(DIST / "demo-1.0.jar", classes("Plain") | OTHERS | {WRONG: ARM}))


def unsealed_app(_):
    return check(Zipped("ad-hoc").remove(SEAL).save(DIST))


def lock_file(project):
    project.python("pure")
    project.python("linuxonly", tags=[LINUX])
    project.python("linuxonly", "1.1", tags=[LINUX, MAC], binary="ext.so")
    project.python("brewed", tags=[MAC], binary="ext-homebrew.so")
    return project.check(project.uv_lock("pure", "linuxonly", "brewed"))


RUNS = [
    sound_wheels,
    broken_wheels,
    mended_wheel,
    misplaced_library_in_a_jar,
    unsealed_app,
    lock_file,
]


@pytest.mark.parametrize("run", RUNS)
def test_a_report_reads_as_its_snapshot(run, world):  # noqa: F811
    report = run(world)
    for format, suffix in (("text", "txt"), ("markdown", "md")):
        text = render(report, format, columns=100).replace(__version__, "VERSION")
        text = text.replace(world.registry.url, "REGISTRY")
        snapshot = SNAPSHOTS / f"{run.__name__}.{suffix}"
        if os.getenv("UPDATE_SNAPSHOTS"):
            snapshot.write_text(text, encoding="utf-8")
        assert text == snapshot.read_text(encoding="utf-8")
