"""Disk images and installers: their own signatures and tickets, and the apps in them."""

import pytest

from mac_artifact_check._doubts.apps import SealDoubt, SigningDoubt
from tests.apps.support import DATA, FIXTURES, Zipped, only
from tests.containers import builders
from tests.support.builders import check, doubts, faults

pytestmark = pytest.mark.usefixtures("test_root_is_apples")


def saved(folder, suffix, data):
    (path := folder / f"Tiny-1.0-arm64.{suffix}").write_bytes(data)
    return path


def tree(app):
    return {
        name: builders.Link(data.decode()) if app.is_link(name) else data
        for name, data in app.items()
        if not name.endswith("/")
    }


@pytest.mark.parametrize(
    ("suffix", "signature"), [("dmg", "developer-id"), ("pkg", "developer-id-installer")]
)
def test_the_ticket_of_a_container_covers_the_app_in_it(suffix, signature):
    report = check(FIXTURES / f"stapled.{suffix}", signing="notarized")
    assert [each for each in report.findings if each.rule in ("gatekeeper", "broken-seal")] == []
    rows = [(each.signature, each.stapled) for each in report.artifacts[0].signing]
    assert rows == [(signature, True), ("developer-id", True)]


def test_a_disk_image_that_changed_after_signing(tmp_path):
    data = (FIXTURES / "stapled.dmg").read_bytes()
    changed = data.replace(
        b"\n<plist", b" <plist"
    )  # in its table of contents, which still reads the same
    assert changed != data
    assert faults(check(saved(tmp_path, "dmg", changed))) == ["error:broken-seal"]


def test_an_installer_whose_signature_does_not_verify(tmp_path):
    data = (FIXTURES / "stapled.pkg").read_bytes()
    digest = b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x04"  # the attribute that holds what was signed
    at = data.index(digest) + len(digest) + 8
    changed = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
    assert faults(check(saved(tmp_path, "pkg", changed))) == ["error:broken-seal"]


def test_a_disk_image_need_not_be_signed(tmp_path):
    path = saved(tmp_path, "dmg", builders.dmg(tree(Zipped("stapled"))))
    assert faults(check(path, signing="notarized")) == []


def test_gatekeeper_judges_an_installer_and_the_notary_its_apps(tmp_path):
    app = tree(Zipped("ad-hoc").put(DATA, b"changed"))
    path = saved(tmp_path, "pkg", builders.pkg(builders.component(app, "/Applications")))
    report = check(path)
    assert faults(report) == ["warning:broken-seal", "warning:gatekeeper"]
    assert {SealDoubt.INSTALLED, SigningDoubt.MAY_BE_MEANT} <= doubts(report)
    assert "productsign" in only(report, "gatekeeper").advice
    assert "error:broken-seal" in faults(check(path, signing="notarized"))


def test_an_installer_that_does_not_list_arm64_asks_for_rosetta(tmp_path):
    distribution = (
        b'<installer-gui-script><options hostArchitectures="x86_64"/></installer-gui-script>'
    )
    members = {"Distribution": distribution, "a.pkg": builders.component(tree(Zipped("ad-hoc")))}
    path = saved(tmp_path, "pkg", builders.xar(members))
    assert faults(check(path, signing="ad-hoc")) == ["warning:bad-bundle"]
