"""Each kind of fault, mended from end to end."""

import gzip
import io
import struct
import subprocess
import tarfile
import zipfile

import pytest
from macholib import mach_o

from mac_artifact_check._macho.facts import Link
from mac_artifact_check._remedy.macho import links
from tests.fix.support import (
    SYSTEM,
    assert_unpacks,
    edited,
    members,
    reasons,
    repairs,
    slices_of,
    with_certificate,
    with_room,
)
from tests.formats.support import Link as TarLink
from tests.formats.support import make_conda, make_npm, make_tar
from tests.jvm.jars import OTHERS, RIGHT, WRONG, classes
from tests.macho.support import image
from tests.rules.test_fixes_work import BREWED, FIXES, HOSTILE, STALE, misplaced
from tests.rules.wheels import ANY, EXT, IMPORTED, LIBA, UNIVERSAL, binary, importing, linking
from tests.support import macho_edit as edit
from tests.support.builders import FIXTURES, check, faults, fixture, make_wheel, make_zip
from tests.support.tools import need

PYTHON = "/Library/Frameworks/Python.framework/Versions/3.12/Python"
UNSIGNED = fixture("liba-unsigned.dylib")
INTEL_LIBA = fixture("liba-x86_64.dylib")
TOOL = "demo-1.0-macos-arm64"


def with_odd_string_pool(data):
    start, size = struct.unpack_from("<2I", edit.find_command(data, mach_o.LC_SYMTAB), 16)
    return edit.poke_command(data, mach_o.LC_SYMTAB, 16, "<2I", start - 4, size + 4)


CASES = FIXES | {
    "links Python": ("external-library", {EXT: binary("ext.so", also=[PYTHON])}),
    "links twice": ("malformed-binary", {EXT: binary("ext.so", also=[SYSTEM], sdk="26")}),
    "links nothing": ("malformed-binary", {EXT: fixture("ext-nolibs-sdk0.so")}),
    "misaligned names": (
        "malformed-binary",
        {EXT: with_odd_string_pool(binary("ext.so", sdk="27"))},
    ),
    "tagged as pure": ("", {EXT: fixture("ext.so")}, {"tag": ANY}),
    "tagged as universal": ("", {EXT: fixture("ext.so")}, {"tag": UNIVERSAL}),
    "renamed by hand": (
        "",
        {
            EXT: fixture("ext.so"),
            "demo-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: cp312-cp312-macosx_14_0_x86_64\n",
        },
    ),
    "hostile names": (
        "unresolved-library",
        misplaced(f"{HOSTILE[0]}/ext.so", f"demo/{HOSTILE[2]}.dylib", f"@rpath/{HOSTILE[2]}.dylib"),
    ),
    "a program's library needs another": (
        "unresolved-library",
        {
            "demo-1.0.data/scripts/tool": binary("tool-rpath", also=["@rpath/libb.dylib"]),
            "demo/libb.dylib": fixture("libb.dylib"),
            "demo/liba.dylib": LIBA,
        },
        {"tag": "py3-none-macosx_11_0_arm64"},
    ),
}


def only_file(folder):
    (path,) = folder.iterdir()
    return path


@pytest.mark.parametrize("case", CASES)
def test_a_wheel_is_mended(case, fix, out, tmp_path):
    _, files, *layout = CASES[case]
    wheel = make_wheel(tmp_path, (IMPORTED if EXT in files else {}) | files, **dict(*layout))
    found = [each for each in check(wheel, partial=True).findings if each.severity != "note"]
    assert {each.fix_arguments for each in found} == {(str(wheel), "--partial")}
    report = fix(wheel)
    assert (faults(report), faults(check(out))) == ([], [])
    assert [artifact.name for artifact in report.artifacts] == [only_file(out).name]
    assert_unpacks(only_file(out))


def test_a_library_is_taken_only_when_it_is_given(fix, out, tmp_path):
    link = str(FIXTURES / "liba.dylib")
    wheel = make_wheel(tmp_path, IMPORTED | {EXT: linking(link), "other/ext.so": linking(link)})
    assert "--library" in reasons(fix(wheel))
    assert only_file(out).read_bytes() == wheel.read_bytes()
    (library := tmp_path / "liba.1.2.dylib").write_bytes(LIBA)  # known by its install name
    assert faults(fix(wheel, library=[library])) == []
    assert list(members(only_file(out)).values()).count(LIBA) == 1
    assert_unpacks(only_file(out))


@pytest.mark.parametrize(("symbol", "fits"), [("_iconv_open", True), ("_libiconv_open", False)])
def test_the_system_s_library_is_offered_only_if_it_has_the_symbols(symbol, fits, tmp_path):
    link = "/opt/homebrew/opt/libiconv/lib/libiconv.2.dylib"
    wheel = make_wheel(tmp_path, IMPORTED | {EXT: importing(symbol, 2, also=[link], sdk="14")})
    (found,) = check(wheel).findings
    assert found.fix_needs == (() if fits else ("--library=PATH/TO/libiconv.2.dylib",))
    assert ("/usr/lib/libiconv" in found.advice) is fits


def test_intel_code_that_stays_unsigned_is_not_said_to_be_signed(fix, tmp_path):
    files = {EXT: binary("ext-home-x86_64.so", BREWED), "demo/liba.dylib": INTEL_LIBA}
    done = repairs(fix(make_wheel(tmp_path, IMPORTED | files, tag=UNIVERSAL)))
    assert "Changed the link" in done and "Signed" not in done


def test_a_supplied_library_is_mended_too(fix, tmp_path):
    wheel = make_wheel(tmp_path, IMPORTED | {EXT: fixture("ext-libb.so")})
    (libb := tmp_path / "libb.dylib").write_bytes(binary("libb.dylib", BREWED))
    report = fix(wheel, library=[libb, FIXTURES / "liba-unsigned.dylib", FIXTURES / "libomp.dylib"])
    assert faults(report) == []
    assert any("libomp.dylib was not used" in notice for notice in report.notices)


def test_a_library_that_was_never_linked_is_linked_if_it_defines_the_symbols(fix, out, tmp_path):
    flat = fixture("ext-flat.so")
    wheel = make_wheel(tmp_path, IMPORTED | {EXT: flat, "demo/more/ext.so": flat})
    assert "`--library` that defines" in reasons(fix(wheel, library=[FIXTURES / "libomp.dylib"]))
    assert faults(fix(wheel, library=[FIXTURES / "libomp.dylib", FIXTURES / "liba.dylib"])) == []
    assert list(members(only_file(out)).values()).count(LIBA) == 1


def test_intel_code_is_never_pointed_at_an_arm64_library(fix, out, tmp_path):
    intel = binary("ext-home-x86_64.so", BREWED)
    files = {EXT: edit.make_fat(intel, linking(BREWED)), "demo/liba.dylib": LIBA}
    assert faults(fix(make_wheel(tmp_path, IMPORTED | files))) == []
    assert slices_of(members(only_file(out))[EXT])["x86_64"] == intel


def test_no_library_is_asked_for_where_only_a_new_build_helps(fix, tmp_path):
    wheel = make_wheel(tmp_path, IMPORTED | {EXT: fixture("ext-home-x86_64.so")})
    assert "--library" not in reasons(fix(wheel))


def test_a_supplied_library_replaces_an_intel_one(fix, tmp_path):
    files = {EXT: fixture("ext-rpath.so"), "demo/liba.dylib": fixture("liba-x86_64.dylib")}
    wheel = make_wheel(tmp_path, IMPORTED | files)
    assert faults(fix(wheel)) == ["error:wrong-arch"]
    assert faults(fix(wheel, library=[FIXTURES / "liba.dylib"])) == []


def test_the_minimum_is_raised_only_on_request(fix, tmp_path):
    files = {EXT: binary("ext.so", minos="13.3"), "demo/b/ext.so": binary("ext.so", minos="12.0")}
    wheel = make_wheel(tmp_path, IMPORTED | files)
    assert "--raise-min-macos" in reasons(fix(wheel))
    report = fix(wheel, raise_min_macos=True)
    assert faults(report) == []
    assert report.artifacts[0].name == "demo-1.0-cp312-cp312-macosx_14_0_arm64.whl"


def test_a_new_tag_never_takes_another_wheels_name(fix, out, tmp_path):
    files = IMPORTED | {EXT: fixture("ext.so")}
    wrong = make_wheel(tmp_path, files, tag="cp312-cp312-macosx_10_9_arm64")
    right = make_wheel(tmp_path, files)
    assert "already" in reasons(fix(wrong, right))
    assert (out / right.name).read_bytes() == right.read_bytes()


def test_a_developer_id_is_dropped_only_on_request(fix, out, tmp_path):
    signed = with_certificate(fixture("ext-zlib-sdk14.so"))
    wheel = make_wheel(tmp_path, IMPORTED | {EXT: signed, "demo/b/ext.so": STALE})
    report = fix(wheel)
    assert (faults(report), members(only_file(out))[EXT]) == (["error:external-library"], signed)
    assert "--drop-signature" in reasons(report)
    assert "old signature was out of date" in repairs(report)
    report = fix(wheel, drop_signature=True)
    assert (faults(report), "notarization" in repairs(report)) == ([], True)


def test_a_refused_edit_leaves_no_trace_and_the_rest_is_mended(fix, out, tmp_path):
    full = with_room(linking("/a/liba.dylib"), 0)
    wheel = make_wheel(tmp_path, IMPORTED | {EXT: full, "demo/b/ext.so": STALE})
    report = fix(wheel, library=[FIXTURES / "liba.dylib"])
    assert faults(report) == ["error:external-library"]
    assert "bytes too small" in reasons(report)
    assert list(members(only_file(out))) == list(members(wheel))


def test_changes_that_turn_a_warning_into_an_error_are_undone(fix, out, tmp_path):
    """The program would look the symbol up only when it calls it, but a link must load at once."""
    tool = edited(fixture("tool-rpath"), (links.unlink, "@rpath/liba.dylib"))
    archive = make_zip(tmp_path / f"{TOOL}.zip", {"tool": tool})
    (library := tmp_path / "liba.dylib").write_bytes(binary("liba.dylib", also=["/a/libz9.dylib"]))
    report = fix(archive, library=[library])
    assert (faults(report), "undone" in reasons(report)) == (["warning:missing-symbol"], True)
    assert only_file(out).read_bytes() == archive.read_bytes()


def test_what_needs_a_new_build_says_so(fix, tmp_path):
    report = fix(make_wheel(tmp_path, IMPORTED | {EXT: fixture("ext-x86_64.so")}))
    assert (report.verdict, "new build" in reasons(report)) == ("fail", True)


def test_a_wrong_checksum_is_not_said_to_need_a_new_build(fix, tmp_path):
    asset = make_zip(tmp_path / "dist" / f"{TOOL}.zip", {"tool": fixture("tool")})
    (asset.parent / "checksums.txt").write_text(f"{'0' * 64}  {asset.name}\n")
    assert reasons(fix(asset.parent)) == "`fix` has no safe change for this."


def test_an_ignored_fault_is_left(fix, out, tmp_path):
    wheel = make_wheel(tmp_path, IMPORTED | {EXT: STALE})
    assert fix(wheel, ignore=["bad-signature"]).verdict == "pass"
    assert only_file(out).read_bytes() == wheel.read_bytes()


LOAD = """
public class Load {
    public static void main(String[] arguments) throws Exception {
        System.setProperty("os.name", "Mac OS X");
        System.setProperty("os.arch", "aarch64");
        try {
            demo.Plain.load();
        } catch (UnsatisfiedLinkError expected) {
            System.out.println(expected.getMessage());
        }
    }
}
"""


def test_a_real_jvm_finds_the_moved_library(fix, out, tmp_path):
    jar = make_zip(tmp_path / "demo-1.0.jar", classes("Plain") | OTHERS | {WRONG: UNSIGNED})
    assert faults(fix(jar)) == []
    (tmp_path / "Load.java").write_text(LOAD)
    (extracted := tmp_path / "extracted").mkdir()
    java = [need("java"), f"-Djava.io.tmpdir={extracted}", "-cp", only_file(out), "Load.java"]
    # Linux cannot load the library, but by then the loader has found and extracted it.
    assert str(extracted) in subprocess.check_output(java, text=True)
    assert only_file(extracted).read_bytes() == members(only_file(out))[RIGHT]


def test_a_signed_jar_is_changed_only_on_request(fix, out, tmp_path):
    signature = {"META-INF/DEMO.SF": "", "META-INF/DEMO.RSA": ""}
    jar = make_zip(tmp_path / "demo-1.0.jar", classes("Plain") | signature | {RIGHT: UNSIGNED})
    assert check(jar).findings[0].fix_needs == ("--drop-signature",)
    assert "jar is signed" in reasons(fix(jar))
    assert faults(fix(jar, drop_signature=True)) == []
    assert not signature.keys() & members(only_file(out))


@pytest.mark.parametrize("outer", ["jar", "wheel"])
def test_a_jar_inside_another_package_is_mended(outer, fix, out, tmp_path):
    inner = make_zip(tmp_path / "inner.jar", classes("Plain") | {RIGHT: UNSIGNED}).read_bytes()
    files = {"BOOT-INF/lib/demo-1.0.jar": inner}
    path = make_wheel(tmp_path, files) if outer == "wheel" else make_zip(tmp_path / "a.jar", files)
    assert ([each.rule for each in check(path).findings], faults(fix(path))) == (
        ["bad-signature"],
        [],
    )
    with zipfile.ZipFile(io.BytesIO(members(only_file(out))[next(iter(files))])) as jar:
        assert jar.read(RIGHT) == edited(UNSIGNED, name="liba.dylib")


def test_an_npm_package_is_mended(fix, out, tmp_path):
    files = {"bin/tool": fixture("tool-homebrew"), "lib/liba.dylib": UNSIGNED}
    package = make_npm(tmp_path, files, os=["darwin"], cpu=["arm64"])
    assert (check(package).verdict, faults(fix(package))) == ("fail", [])
    subprocess.run([need("tar"), "xf", only_file(out)], check=True)
    tool = tmp_path / "package/bin/tool"
    assert Link("@loader_path/../lib/liba.dylib") in image(tool.read_bytes()).links
    assert tool.stat().st_mode & 0o111 == 0o111


@pytest.mark.parametrize("suffix", [".zip", ".tar.xz"])
def test_a_plain_archive_is_mended(suffix, fix, tmp_path):
    make = make_zip if suffix == ".zip" else make_tar
    path = make(
        tmp_path / f"{TOOL}{suffix}", {"tool": fixture("tool-homebrew"), "liba.dylib": LIBA}
    )
    assert (check(path).verdict, faults(fix(path))) == ("fail", [])


def test_a_checksum_inside_an_archive_is_kept_and_pointed_out(fix, out, tmp_path):
    files = {"lib/liba.dylib": UNSIGNED, "sums/liba.dylib.sha1": "0" * 40, "sums/b.sha1": "1" * 40}
    report = fix(make_zip(tmp_path / f"{TOOL}.zip", files))
    assert [each.paths for each in report.repairs if "checksums" in each.description] == [
        ("sums/liba.dylib.sha1",)
    ]
    assert members(only_file(out)).keys() == files.keys()


def test_a_library_is_found_by_the_name_of_its_symlink(fix, tmp_path):
    files = {"bin/tool": fixture("tool-homebrew"), "lib/liba.1.2.dylib": LIBA}
    files["lib/liba.dylib"] = TarLink("liba.1.2.dylib", tarfile.SYMTYPE)
    report = fix(make_tar(tmp_path / f"{TOOL}.tar.gz", files))
    assert faults(report) == []
    assert "to @loader_path/../lib/liba.1.2.dylib" in repairs(report)


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_bare_binary_is_mended_but_cannot_carry_a_library(suffix, fix, out, tmp_path):
    pack, path = gzip.compress if suffix else bytes, tmp_path / f"{TOOL}{suffix}"
    path.write_bytes(pack(binary("tool", also=["/opt/homebrew/lib/libz.1.dylib"], sdk="14")))
    path.chmod(0o755)
    assert (check(path).verdict, faults(fix(path))) == ("fail", [])
    assert only_file(out).stat().st_mode & 0o100
    path.write_bytes(pack(fixture("tool-homebrew")))
    assert fix(path, library=[FIXTURES / "liba.dylib"]).verdict == "fail"
    assert only_file(out).read_bytes() == path.read_bytes()


def test_what_cannot_be_rewritten_is_copied_with_the_reason(fix, out, tmp_path):
    stale = {"bin/tool": edit.poke(fixture("tool"), 0x700, "B", 1)}
    sealed = {"A.framework/_CodeSignature/CodeResources": "", "A.framework/A": UNSIGNED}
    inner = make_wheel(tmp_path / "inner", IMPORTED | {EXT: STALE})
    for path, reason in (
        (make_conda(tmp_path, stale, suffix=".tar.bz2"), "recipe"),
        (make_zip(tmp_path / f"{TOOL}.zip", sealed), "A.framework"),
        (make_zip(tmp_path / "wheels.zip", {inner.name: inner.read_bytes()}), "unpack"),
    ):
        assert not any(finding.fix_arguments for finding in check(path).findings)
        assert reason in reasons(fix(path))
        assert (out / path.name).read_bytes() == path.read_bytes()
