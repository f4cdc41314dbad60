import os
import pickle

import pytest

from mac_artifact_check import _extras
from mac_artifact_check._errors import LimitError
from tests.containers.builders import asar, component, dmg, pkg, write_tree
from tests.containers.support import TREE, hashes, hashes_of_tree, opened, put
from tests.formats.support import Link, gaps, make_tar, refusal
from tests.support.builders import check, faults, fixture, make_zip

ZIP = "Demo-1.0-macos-arm64.zip"
ASAR = "Demo.app/Contents/Resources/app.asar"
INSTALLER = pkg(component({"tool": fixture("tool-x86_64")}, "/usr/local/bin"))


def test_an_installer_in_an_image_in_a_zip_is_checked(tmp_path):
    path = make_zip(tmp_path / ZIP, {"Demo.dmg": dmg({"Setup.pkg": INSTALLER})})
    package, tool = opened(path), "Demo.dmg!/Setup.pkg!/usr/local/bin/tool"
    assert [each.prefix for each in package.envelopes] == ["Demo.dmg!/", "Demo.dmg!/Setup.pkg!/"]
    with pickle.loads(pickle.dumps(package.opener(tool)))() as stream:
        assert stream.read() == package.read(tool) == fixture("tool-x86_64")
    assert not package.not_checked
    assert "error:wrong-arch" in faults(check(path))
    with pytest.raises(LimitError, match="nesting"):
        opened(path, nesting=1)


def test_an_inner_container_is_named_when_it_is_damaged_or_encrypted(tmp_path):
    report = check(make_zip(tmp_path / ZIP, {"Setup.pkg": INSTALLER[:-9]}))
    assert "Setup.pkg: it is truncated" in refusal(report)
    report = check(make_zip(tmp_path / ZIP, {"Demo.dmg": b"encrcdsa"}))
    assert "Demo.dmg was not opened: it is encrypted" in gaps(report)


def test_an_installer_that_an_app_carries_is_listed_as_not_opened(tmp_path):
    package = opened(make_zip(tmp_path / ZIP, {"A.app/Contents/Resources/d.pkg": INSTALLER}))
    assert not package.envelopes and "d.pkg" in str(package.not_checked)


def test_a_zipped_app_is_opened_where_it_is_all_that_the_download_has(tmp_path):
    main = "Demo.app/Contents/MacOS/Demo"
    app = make_zip(tmp_path / "app.zip", {main: fixture("tool-x86_64")}).read_bytes()
    for path in (
        make_zip(tmp_path / ZIP, {"Demo.zip": app}),
        put(tmp_path, "Demo-arm64.dmg", dmg({"Demo.zip": app})),
    ):
        assert not opened(path).not_checked
        assert "error:wrong-arch" in faults(check(path))
    for members in (
        {"Demo.zip": app, "tool": fixture("tool")},
        {"tests/Demo.zip": app, "README": b""},
        {"Demo-x64.zip": app},
        {"Demo.zip": app[:-30]},
        {"Demo.zip": make_zip(tmp_path / "data.zip", {"a.txt": b""}).read_bytes()},
    ):
        package = opened(make_zip(tmp_path / ZIP, members))
        assert set(package.files) == set(members) and "Demo" in str(package.not_checked)


def test_the_limits_cover_inner_containers_together(tmp_path):
    part = pkg(component({f"file{number}": b"" for number in range(6)}))
    assert opened(make_zip(tmp_path / ZIP, {"a.pkg": part}), members=10).envelopes
    with pytest.raises(LimitError, match="members"):
        opened(make_zip(tmp_path / ZIP, {"a.pkg": part, "b.pkg": part}), members=10)


def test_only_the_native_files_packed_in_an_asar_are_listed(tmp_path):
    tree = {"main.js": b"x", "m/a.node": fixture("ext.so"), "m/b.node": fixture("ext.so")}
    packed = asar(tree, unpacked={"m/b.node"})
    package = opened(make_zip(tmp_path / ZIP, {ASAR: packed}))
    assert hashes(package)[ASAR] == hashes_of_tree({ASAR: packed})[ASAR]
    assert set(package.files) == {ASAR, f"{ASAR}!/m/a.node"}
    assert package.files[f"{ASAR}!/m/a.node"].arm64


def test_an_asar_that_cannot_be_read_is_not_checked(tmp_path):
    for data in (b"scrambled", asar({"a": b""}).replace(b"files", b"other")):
        package = opened(make_zip(tmp_path / ZIP, {ASAR: data}))
        assert "app.asar was not opened" in str(package.not_checked)


def test_an_app_folder_is_one_artifact(tmp_path):
    app = write_tree(tmp_path / "dist/Demo.app/Contents", TREE).parent
    os.mkfifo(app / "Contents/pipe")
    package = opened(app)
    assert hashes(package) == {f"Demo.app/Contents/{k}": v for k, v in hashes_of_tree(TREE).items()}
    assert package.files["Demo.app/Contents/Applications"].symlink == "/Applications"
    (artifact,) = check(f"{app}/").artifacts
    assert artifact.name == "Demo.app"
    assert [each.sha256 for each in check(tmp_path / "dist/*.app").artifacts] == [artifact.sha256]
    (app / "Contents/bin/tool").chmod(0o644)
    assert check(tmp_path / "dist").artifacts[0].sha256 != artifact.sha256


def test_signatures_in_extended_attributes_are_noticed(tmp_path):
    sidecar, folder = b"\0\5\x16\7 com.apple.cs.CodeDirectory\0", "A.app/Contents/MacOS"
    tree = {f"{folder}/{name}": b"x" for name in ("a.dll", "b.dll", "c.dll")}
    inline = tree | {f"{folder}/._a.dll": sidecar, f"{folder}/._b.dll": b"com.apple.quarantine\0"}
    for path, loose in [
        (make_zip(tmp_path / ZIP, inline), 2),
        (make_zip(tmp_path / f"2{ZIP}", tree | {f"__MACOSX/{folder}/._a.dll": sidecar}), 0),
        (make_tar(tmp_path / "A-macos.tar.gz", inline), 0),
        (put(tmp_path, "A.pkg", pkg(component(inline))), 0),
    ]:
        files = opened(path).files.values()
        assert [file.signed_by_attributes for file in files] == [True, False, False]
        assert sum(file.inline_attributes for file in files) == loose


def test_an_app_in_a_tar_can_be_hashed_past_the_limit_on_reading(tmp_path):
    tree = {"A.app/Contents/big": bytes(9999), "A.app/Contents/link": Link("/System/Library")}
    package = opened(make_tar(tmp_path / "A-macos.tar.gz", tree), read_bytes=100)
    assert hashes(package) == hashes_of_tree(tree)


def test_the_libraries_for_disk_images_are_asked_for_only_by_one(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(_extras, "installer", asked.append)
    opened(put(tmp_path, "Setup.pkg", INSTALLER))
    assert not asked
    opened(put(tmp_path, "Demo.dmg", dmg({"a": b""})))
    assert asked == ["dmg"]
