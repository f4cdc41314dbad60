import hashlib
import plistlib
import struct
import unicodedata

import pytest

from mac_artifact_check._doubts.apps import SealDoubt
from tests.apps.support import CONTENTS, DATA, HELPER, INFO, KIT, MAIN, SEAL, Zipped, detail, only
from tests.support import macho_edit
from tests.support.builders import check, doubts, faults, fixture, make_wheel

RESOURCE = "a sealed resource is missing or invalid"
KIT_BINARY = f"{KIT}/Versions/A/Kit"
LOOSE = f"{CONTENTS}/Frameworks/liba.dylib"


def judge(app, folder, **settings):
    return check(app.save(folder), **{"signing": "ad-hoc"} | settings)


def flip(data, offset):
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]


def unsealed():
    """As a build leaves it: the linker signed the program, and nobody signed the bundle."""
    return (
        Zipped("ad-hoc")
        .remove(f"{CONTENTS}/_Code", f"{CONTENTS}/Frameworks")
        .put(MAIN, fixture("tool"), 0o755)
    )


def resealed(app, change):
    """Edit an ad hoc app's seal, and put the new hash in its program's signature."""
    old, seal = app[SEAL], plistlib.loads(app[SEAL])
    change(seal)
    app[SEAL] = plistlib.dumps(seal)
    app[MAIN] = app[MAIN].replace(hashlib.sha256(old).digest(), hashlib.sha256(app[SEAL]).digest())
    return app


def links_as_copies(app):
    for name in ("Versions/Current", "Kit", "Resources"):
        del app[f"{KIT}/{name}"]
    for name in [name for name in app if name.startswith(f"{KIT}/Versions/A/") and name[-1] != "/"]:
        app.put(name.replace("/A/", "/Current/"), app[name], 0o755)
    return app.put(f"{KIT}/Kit", app[KIT_BINARY], 0o755)


@pytest.mark.parametrize("name", ["ad-hoc", "universal", "self-signed", "developer-id"])
def test_what_rcodesign_sealed_is_sound(name, tmp_path):
    report = judge(Zipped(name), tmp_path)
    assert faults(report) == [] and report.not_checked == ()


HARMLESS = {
    "litter": lambda app: app.put(f"{CONTENTS}/Resources/.DS_Store", b"x").put(
        "Tiny.app/Icon\r", b""
    ),
    "receipt": lambda app: app.put(f"{CONTENTS}/_MASReceipt/receipt", b"x"),
    "pkginfo": lambda app: app.put(f"{CONTENTS}/PkgInfo", b"APPL????"),
    "fewer languages": lambda app: app.remove(f"{CONTENTS}/Resources/fr.lproj"),
    "decomposed names": lambda app: app.rename(lambda name: unicodedata.normalize("NFD", name)),
    "renamed": lambda app: app.rename(lambda name: name.replace("Tiny.app", "dist/For Linux.app")),
    "sequestered attributes": lambda app: app.put(f"__MACOSX/{CONTENTS}/._Info.plist", b"x"),
}


@pytest.mark.parametrize("change", HARMLESS)
def test_changes_that_a_seal_allows(change, tmp_path):
    assert faults(judge(HARMLESS[change](Zipped("ad-hoc")), tmp_path)) == []


DAMAGE = {
    "added": (lambda app: app.put(f"{CONTENTS}/Resources/new", b""), RESOURCE),
    "changed": (lambda app: app.put(DATA, b"other"), RESOURCE),
    "removed": (lambda app: app.remove(f"{CONTENTS}/Resources/café.txt"), RESOURCE),
    "helper removed": (lambda app: app.remove(HELPER), RESOURCE),
    "added to the framework": (lambda app: app.put(f"{KIT}/Versions/A/new", b""), RESOURCE),
    "link moved": (lambda app: app.link(f"{CONTENTS}/Resources/link.txt", "café.txt"), RESOURCE),
    "link copied": (lambda app: app.put(f"{CONTENTS}/Resources/link.txt", app[DATA]), RESOURCE),
    "info": (lambda app: app.put(INFO, app[INFO] + b"\n"), "invalid Info.plist"),
    "no seal": (lambda app: app.remove(SEAL), "invalid resource directory"),
    "other seal": (lambda app: app.put(SEAL, app[SEAL] + b"\n"), "invalid resource directory"),
    "library replaced": (lambda app: app.put(LOOSE, fixture("liba.dylib")), "nested code is"),
    "helper replaced": (
        lambda app: app.take(Zipped("ad-hoc-any-library"), HELPER),
        "nested code is",
    ),
    "library unsigned": (lambda app: app.put(LOOSE, fixture("liba-unsigned.dylib")), "not signed"),
    "attributes lost": (lambda app: app.put(LOOSE, b"#!/bin/sh\n"), "not signed"),
    "links dropped": (lambda app: app.remove(f"{KIT}/Versions/Current"), "unrecognized"),
}
STRICT = {
    "links copied": (links_as_copies, "ambiguous"),
    "beside Contents": (lambda app: app.put("Tiny.app/README", b""), "in the bundle root"),
    "in _CodeSignature": (lambda app: app.put(f"{SEAL}.old", b""), "in the bundle root"),
    "atop the framework": (lambda app: app.put(f"{KIT}/LICENSE", b""), "embedded framework"),
    "appended": (lambda app: app.put(MAIN, app[MAIN] + b"payload", 0o755), "strict validation"),
    "linked Info.plist": (
        lambda app: app.put(f"{CONTENTS}/PkgInfo", app[INFO]).link(INFO, "PkgInfo"),
        "regular file",
    ),
    "old seal": (lambda app: resealed(app, lambda seal: seal.pop("files2")), "obsolete"),
    "own omissions": (
        lambda app: resealed(app, lambda seal: seal["rules2"].update({"^x": {"omit": True}})),
        "obsolete",
    ),
}


@pytest.mark.parametrize("kind", DAMAGE | STRICT)
def test_damage_is_an_error_in_codesigns_words(kind, tmp_path):
    change, words = (DAMAGE | STRICT)[kind]
    finding = only(judge(change(Zipped("ad-hoc")), tmp_path), "broken-seal")
    assert finding.severity == "error" and words in detail(finding, "codesign says")
    assert ("“Tiny” is damaged" in detail(finding, "users see")) == (kind in DAMAGE)


def test_a_bundle_that_nobody_signed(tmp_path):
    report = check(unsealed().save(tmp_path))
    assert faults(report) == ["error:broken-seal"]
    assert "codesign --force --deep --sign - Tiny.app" in only(report, "broken-seal").advice


def test_an_unsealed_app_in_a_wheel_is_no_fault(tmp_path):
    files = {f"demo/{name}": data for name, data in unsealed().items() if "Resources" not in name}
    assert faults(check(make_wheel(tmp_path, files))) == []


def test_an_unsealed_app_deep_in_an_archive_is_a_warning(tmp_path):
    app = unsealed().rename(lambda name: f"sdk/lib/python/Resources/{name}")
    app.put("sdk/bin/python", b"#!/bin/sh\n", 0o755)
    assert SealDoubt.BURIED in doubts(judge(app, tmp_path))
    assert "error:broken-seal" in faults(judge(app, tmp_path, signing="notarized"))


def test_the_only_app_is_not_buried_by_a_file_beside_it(tmp_path):
    app = unsealed().rename(lambda name: f"dist/mac-arm64/{name}").put("README", b"Open it.")
    assert faults(judge(app, tmp_path)) == ["error:broken-seal"]


def test_folders_that_hold_everything_do_not_bury_an_app(tmp_path):
    app = unsealed().rename(lambda name: f"target/release/bundle/macos/{name}")
    assert faults(judge(app, tmp_path)) == ["error:broken-seal"]


def test_lipos_half_signed_program_counts_as_unsigned(tmp_path):
    app = unsealed().put(MAIN, macho_edit.make_fat(fixture("tool-x86_64"), fixture("tool")), 0o755)
    assert SealDoubt.COUNTS_AS_UNSIGNED in doubts(judge(app, tmp_path))


def test_a_changed_intel_slice_breaks_the_seal(tmp_path):
    app = Zipped("universal")
    cpu, _, offset, _ = struct.unpack_from(">4I", app[KIT_BINARY], 8)
    assert cpu == 0x1000007
    app[KIT_BINARY] = flip(app[KIT_BINARY], offset + 4000)
    report = judge(app, tmp_path)
    assert faults(report) == ["error:broken-seal"]
    assert only(report, "broken-seal").paths == (KIT_BINARY,)


def test_changed_entitlements_break_the_seal(tmp_path):
    app = Zipped("electron")
    app[MAIN] = app[MAIN].replace(b"<key>com.apple.security.cs", b"<key>com.apple.security.xx")
    assert "error:broken-seal" in faults(judge(app, tmp_path))


def test_nested_code_is_held_to_its_requirement_and_not_its_hash(tmp_path):
    same_key = Zipped("developer-id").take(Zipped("electron"), HELPER)
    assert "error:broken-seal" not in faults(judge(same_key, tmp_path))
    other_key = Zipped("developer-id").take(Zipped("two-teams"), KIT)
    assert only(judge(other_key, tmp_path), "broken-seal").paths == (KIT,)


def test_where_a_sealed_link_may_lead(tmp_path):
    finding = only(judge(Zipped("odd-links"), tmp_path), "broken-seal")
    names = [path.rpartition("/")[2] for path in finding.paths]
    assert names == ["absolute", "dangling", "omitted", "outside"]


def test_inline_attributes_break_the_seal_only_under_unzip(tmp_path):
    app = Zipped("ad-hoc").put(f"{CONTENTS}/Resources/._data.txt", b"\0\5\26\7")
    assert SealDoubt.ONLY_UNZIP in doubts(judge(app, tmp_path))


LONG_NAME = f"{CONTENTS}/Resources/{'a' * 200}"


@pytest.mark.parametrize(
    ("rule", "blamed"),
    [
        (True, LONG_NAME),
        ({"nested": True, "weight": 9999}, LONG_NAME),
        ({"optional": True, "weight": 9999}, LONG_NAME),
        ({"omit": True, "weight": 9999}, SEAL),
    ],
    ids=["plain", "nested", "optional", "omit"],
)
def test_a_seals_own_patterns_cannot_make_the_check_hang(rule, blamed, tmp_path):
    """Matching the first pattern against the name would never end. The second does not compile."""

    def change(seal):
        for table in ("rules", "rules2"):
            seal[table].update({"(.*a)+b$": rule, "([": rule})

    app = resealed(Zipped("ad-hoc"), change).put(LONG_NAME, b"")
    assert only(judge(app, tmp_path), "broken-seal").paths == (blamed,)


def test_a_sealed_file_that_is_named_like_attributes_is_not_checked(tmp_path):
    entry = {"Resources/._notes": {"hash2": hashlib.sha256(b"").digest()}}
    app = resealed(Zipped("ad-hoc"), lambda seal: seal["files2"].update(entry))
    report = judge(app.put(f"{CONTENTS}/Resources/._notes", b""), tmp_path)
    assert faults(report) == [] and "._notes" in report.not_checked[0].reason


def test_a_nested_bundle_that_leads_back_to_its_holder_ends(tmp_path):
    app = Zipped("ad-hoc").remove(f"{HELPER}/").link(f"{HELPER}/Contents", "../..")
    assert "error:broken-seal" in faults(judge(app, tmp_path))


def test_a_requirement_that_is_not_understood_is_not_checked(tmp_path):
    def change(seal):
        seal["files2"]["Frameworks/liba.dylib"]["requirement"] = "info[CFBundleVersion] > 2"

    report = judge(resealed(Zipped("ad-hoc"), change), tmp_path)
    assert faults(report) == [] and LOOSE in report.not_checked[0].reason


def signed_script(script):
    """A script keeps its code directory in a file. rcodesign cannot write one, so this does."""
    app = Zipped("ad-hoc")
    slots = [hashlib.sha256(app[SEAL]).digest(), bytes(32), hashlib.sha256(app[INFO]).digest()]
    body = b"id\0\0" + b"".join(slots) + hashlib.sha256(b"#!/bin/sh\n").digest()
    fields = (0xFADE0C02, 44 + len(body), 0x20001, 2, 48 + 96, 44, 3, 1, 10, 32, 2, 0, 12, 0)
    app.put(f"{CONTENTS}/_CodeSignature/CodeDirectory", struct.pack(">9I4BI", *fields) + body)
    return app.put(MAIN, script, 0o755)


def test_a_script_is_held_to_the_signature_beside_it(tmp_path):
    assert "error:broken-seal" not in faults(judge(signed_script(b"#!/bin/sh\n"), tmp_path))
    assert only(judge(signed_script(b"#!/bin/zz\n"), tmp_path), "broken-seal").paths == (MAIN,)


def test_the_advice_is_in_the_packaging_tools_terms(tmp_path):
    electron = Zipped("electron").put(DATA, b"")
    assert "mac.identity" in only(judge(electron, tmp_path), "broken-seal").advice
    webkit = "/System/Library/Frameworks/WebKit.framework/Versions/A/WebKit"
    program = bytearray(macho_edit.add_link(fixture("tool"), webkit))
    program[8192 : 8192 + 19] = b"__TAURI_INTERNALS__"
    tauri = unsealed().put(MAIN, macho_edit.resign(bytes(program)), 0o755)
    assert "signingIdentity" in only(judge(tauri, tmp_path), "broken-seal").advice
