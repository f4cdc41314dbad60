"""Archives as everyday tools write them."""

import lzma
import warnings
import zipfile

import pytest

from mac_artifact_check._formats.compression import zstd
from mac_artifact_check._limits import Limits
from tests.formats.support import gaps, make_tar, refusal
from tests.support.builders import check, faults, fixture, make_wheel, make_zip

NAME = "tool-darwin-arm64"
UNSIGNED = {"liba.dylib": fixture("liba-unsigned.dylib")}
SKIPPABLE_FRAME = b"\x50\x2a\x4d\x18\x04\0\0\0size"


@pytest.mark.parametrize("padding", [4, 20_000])
@pytest.mark.parametrize(("suffix", "compress"), [("xz", lzma.compress), ("zst", zstd.compress)])
def test_padding_between_and_after_frames_is_skipped(tmp_path, suffix, compress, padding):
    tar = make_tar(tmp_path / "plain.tar", UNSIGNED).read_bytes()
    path = tmp_path / f"{NAME}.tar.{suffix}"
    path.write_bytes(b"".join(compress(part) + bytes(padding) for part in (tar[:700], tar[700:])))
    assert faults(check(path)) == ["error:bad-signature"]


def test_zstd_may_open_with_a_skippable_frame(tmp_path):
    path = make_tar(tmp_path / f"{NAME}.tar.zst", UNSIGNED)
    path.write_bytes(SKIPPABLE_FRAME + path.read_bytes())
    assert faults(check(path)) == ["error:bad-signature"]


def respelled(path, spelling):
    path.write_bytes(path.read_bytes().replace(b"caf##", spelling))
    return path


@pytest.mark.parametrize(
    ("spelling", "name"), [("café".encode(), "café"), (b"caf\x82!", r"caf\x82!")]
)
def test_zip_names_without_the_utf8_flag_are_read_as_a_mac_reads_them(tmp_path, spelling, name):
    path = make_zip(tmp_path / f"{NAME}.zip", {"caf##/liba.dylib": fixture("liba.dylib")})
    assert check(respelled(path, spelling)).artifacts[0].arm64_files == (f"{name}/liba.dylib",)


def test_such_names_in_a_wheel_are_read_as_pip_reads_them(tmp_path):
    wheel = make_wheel(tmp_path, {"caf##/liba.dylib": fixture("liba.dylib")})
    respelled(wheel, "café".encode())
    assert check(wheel).artifacts[0].arm64_files == ("caf├⌐/liba.dylib",)


def fat_jar(folder, *members):
    with zipfile.ZipFile(folder / "app-1.0-all.jar", "w") as jar, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, content in members:
            jar.writestr(name, content)
    return jar.filename


def test_a_fat_jar_may_repeat_what_is_not_code(tmp_path):
    names = ["reference.conf", "about.html", "META-INF/versions/9/module-info.class"]
    repeated = [(name, content) for name in names for content in "12"]
    jar = fat_jar(tmp_path, *repeated, ("LICENSE", "text"), ("LICENSE/asm.txt", "text"))
    assert check(jar).verdict == "pass"


@pytest.mark.parametrize(
    ("name", "first"),
    [("a/B.class", "1"), ("native/a.bin", fixture("liba.dylib"))],
    ids=["class", "native"],
)
def test_a_fat_jar_may_not_hold_two_versions_of_its_code(tmp_path, name, first):
    assert "two different members" in refusal(check(fat_jar(tmp_path, (name, first), (name, "2"))))


@pytest.mark.parametrize(
    ("make", "suffix"), [(make_tar, ".tgz"), (make_zip, ".zip"), (make_zip, ".war")]
)
def test_a_nested_jar_that_starts_with_a_shell_script_is_opened(tmp_path, make, suffix):
    intel = {"native/darwin-aarch64/liba.dylib": fixture("liba-x86_64.dylib")}
    jar = b'#!/bin/sh\nexec java -jar "$0"\n' + make_zip(tmp_path / "a.jar", intel).read_bytes()
    outer = make(tmp_path / f"app-1.0{suffix}", {"WEB-INF/lib/a-1.0.jar": jar})
    assert [finding.rule for finding in check(outer).findings] == ["wrong-arch"]


@pytest.mark.parametrize("limit", [{"members": 50}, {"unpacked_bytes": 50_000}])
@pytest.mark.parametrize("container", ["tar", "zip", "jar", "wheel", "bundle"])
def test_limits_count_nested_archives_together(tmp_path, container, limit):
    files = {f"a/{number}.txt": "x" * 1000 for number in range(20)}
    inner = make_wheel(tmp_path, files)
    jars = {f"lib/a{number}-1.0.jar": inner.read_bytes() for number in range(3)}
    if container == "wheel":
        outer = make_wheel(tmp_path, jars, name="outer")
    elif container == "bundle":
        outer = make_zip(tmp_path / "bundle.zip", jars | {"a-1.0.pom": "<project/>"})
    else:
        outer = (make_tar if container == "tar" else make_zip)(
            tmp_path / f"a-1.0.{container}", jars
        )
    assert "--limit" in gaps(check(outer, limits=Limits(**limit)))


def test_limits_do_not_add_up_over_separate_artifacts(tmp_path):
    wheels = [make_wheel(tmp_path, {}, name=name) for name in "abc"]
    assert check(*wheels, limits=Limits(members=4)).verdict == "pass"
