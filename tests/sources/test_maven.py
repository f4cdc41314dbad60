from itertools import pairwise

import pytest

from mac_artifact_check._sources.specs import previous, resolve
from mac_artifact_check._sources.version_order import maven_key
from tests.sources.helpers import failure, fetched, names, sha256

PROJECT, SPEC = "org.acme:demo", "pkg:maven/org.acme/demo"


def test_classifier_and_type(registry, settings):
    registry.add_maven(PROJECT, "1.0", b"exe", suffix="-osx-aarch_64.exe")
    [file] = fetched(f"{SPEC}@1.0?classifier=osx-aarch_64&type=exe", settings)
    name = "demo-1.0-osx-aarch_64.exe"
    assert file[1:7] == (name, sha256(b"exe"), False, PROJECT, "1.0", "osx-aarch_64")


def test_what_is_absent_is_named(registry, settings):
    registry.add_maven(PROJECT, "1.0")
    assert "no such artifact" in failure(f"{SPEC}x@1.0", settings)
    assert "no such version (the latest is 1.0)" in failure(f"{SPEC}@2", settings)
    assert "no demo-1.0-mac.jar; check the" in failure(f"{SPEC}@1.0?classifier=mac", settings)


def test_latest_is_the_highest_release_not_the_last_deployed(registry, settings):
    for version in ("20030203.000550", "1.10", "2.0-M1", "2.1-SNAPSHOT", "1.9.1"):
        registry.add_maven(PROJECT, version)
    assert names(SPEC, settings) == ["demo-1.10.jar"]


@pytest.mark.parametrize("form", ["{}\r\n", "{}  demo-1.0.jar", "SHA256(demo-1.0.jar)= {}"])
def test_checksum_files_as_tools_write_them(form, registry, settings):
    path = registry.add_maven(PROJECT, "1.0", sums=())
    registry.serve(f"{path}.sha256", form.format(sha256(b"jar").upper()))
    assert resolve(f"{SPEC}@1.0", settings).files[0].sha256 == sha256(b"jar")


def test_a_file_with_no_checksum_is_pointed_out(registry, settings):
    path = registry.add_maven(PROJECT, "1.0", sums=())
    registry.fail(f"{path}.sha256", 403)
    assert "could not be verified" in resolve(f"{SPEC}@1.0", settings).notices[0]


def test_snapshots(registry, settings):
    old, new = "20240101.120000-1", "20240102.120000-2"
    registry.add_maven(PROJECT, "1-SNAPSHOT", stamp=old, suffix="-mac.jar")
    registry.add_maven(PROJECT, "1-SNAPSHOT", stamp=old)
    registry.add_maven(PROJECT, "1-SNAPSHOT", stamp=new)
    registry.serve(
        "/maven/org/acme/demo/1-SNAPSHOT/maven-metadata.xml",
        "<metadata><versioning><snapshot><timestamp>20240102.120000</timestamp>"
        "<buildNumber>2</buildNumber></snapshot><snapshotVersions><snapshotVersion>"
        f"<classifier>mac</classifier><extension>jar</extension><value>1-{old}</value>"
        "</snapshotVersion></snapshotVersions></versioning></metadata>",
    )
    assert names(f"{SPEC}@1-SNAPSHOT", settings) == [f"demo-1-{new}.jar"]
    assert names(f"{SPEC}@1-SNAPSHOT?classifier=mac", settings) == [f"demo-1-{old}-mac.jar"]
    [file] = fetched(f"{SPEC}@1-{old}", settings)
    assert (file.name, file.version) == (f"demo-1-{old}.jar", "1-SNAPSHOT")


def test_a_snapshot_that_is_overwritten_is_fetched_again(registry, settings):
    for body in (b"first", b"second"):
        registry.add_maven(PROJECT, "1-SNAPSHOT", body)
        assert fetched(f"{SPEC}@1-SNAPSHOT", settings)[0].path.read_bytes() == body


@pytest.mark.parametrize(
    ("checked", "expected"),
    [
        ("2.0", "1.10.Final"),
        ("2.0-SNAPSHOT", "2.0-RC1"),
        ("3.1-jre", "3.0-jre"),
        ("3.1-android", "3.0-android"),
        ("1.9", None),
    ],
)
def test_previous(checked, expected, registry, settings):
    for version in ("1.10.Final", "1.9", "2.0-RC1", "2.0", "3.0-jre", "3.0-android", "3.1-android"):
        registry.add_maven(PROJECT, version)
    assert previous(SPEC, settings, checked) == (expected and f"{SPEC}@{expected}")


def test_previous_keeps_the_classifier_if_it_existed(registry, settings):
    registry.add_maven(PROJECT, "1.0", suffix="-mac.jar")
    assert previous(f"{SPEC}@2?classifier=mac", settings, "") == f"{SPEC}@1.0?classifier=mac"
    assert previous(f"{SPEC}@2?classifier=new", settings, "") is None


def test_version_order():
    ordered = (
        "1-alpha-1 1-a2 1-beta 1-M1 1-rc2 1-CR10 1-SNAPSHOT 1 1-sp 1-a 1-jre 1-1 1.0.1 1.9 1.10"
    )
    assert all(maven_key(a) < maven_key(b) for a, b in pairwise(ordered.split()))
    assert maven_key("1") == maven_key("1.0.0.Final") == maven_key("1.0-GA")
