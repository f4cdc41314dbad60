"""For each doubt about a launch or a signer, an app that may well work and so must pass."""

import pytest

from mac_artifact_check._doubts.apps import LaunchDoubt, SigningDoubt
from tests.apps.support import CONTENTS, INFO, MAIN, Zipped
from tests.support.builders import check, doubts, fixture, make_zip

pytestmark = pytest.mark.usefixtures("test_root_is_apples")


def app(name, change=lambda app: app):
    return lambda folder: change(Zipped(name)).save(folder)


def files(members):
    return lambda folder: make_zip(folder / "Tiny-macos-arm64.zip", members)


KINDS = {
    LaunchDoubt.PLUG_IN: app("foreign-addon"),
    LaunchDoubt.MAY_NOT_COMPILE: app("java-writable-code"),
    LaunchDoubt.NOT_KNOWN_TO_STOP: app("team-entitlement"),
    LaunchDoubt.ROSETTA: files({MAIN: "#!/bin/sh\n"}),
    LaunchDoubt.CASE_IGNORED: files(
        {f"{CONTENTS}/MacOS/tiny": "#!/bin/sh\n", INFO: Zipped("ad-hoc")[INFO]}
    ),
    SigningDoubt.NOT_QUARANTINED: files({"tool": fixture("tool")}),
    SigningDoubt.MAY_BE_NOTARIZED: app("developer-id"),
    SigningDoubt.MAY_BE_NOTARIZED_AGAIN: app(
        "developer-id", lambda app: app.take(Zipped("stapled"), f"{CONTENTS}/CodeResources")
    ),
    SigningDoubt.MAY_NOT_BE_SENT: app("careless"),
}


@pytest.mark.parametrize("doubt", KINDS, ids=str)
def test_an_app_that_may_work_passes(doubt, tmp_path):
    report = check(KINDS[doubt](tmp_path))
    assert (report.verdict, doubt in doubts(report)) == ("pass", True)
