"""What `fix` writes, prints and exits with, and how other reports point to it."""

import hashlib
import json
import shlex
import shutil
from base64 import b64encode
from pathlib import Path

import pytest

from mac_artifact_check import api
from tests.rules.test_fixes_work import HOSTILE, STALE
from tests.rules.wheels import EXT, IMPORTED
from tests.support.builders import FIXTURES, fixture, make_wheel


@pytest.fixture
def broken():
    return make_wheel(Path("dist"), IMPORTED | {EXT: STALE})


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_output_is_the_whole_release_without_outdated_checksums(cli, broken):
    sound = make_wheel(Path("dist/more"), {"a/ext.so": fixture("ext.so")}, name="sound")
    digest = hashlib.sha256(broken.read_bytes()).hexdigest().upper()
    outdated = {f"{broken.name}.asc": "x", "SHA256SUMS": digest, "SHA256SUMS.sig": "x"}
    outdated["latest.yml"] = b64encode(hashlib.sha512(broken.read_bytes()).digest()).decode()
    outdated["B2SUMS"] = f"{hashlib.blake2b(broken.read_bytes()).hexdigest()}  {broken.name}\n"
    kept = {f"more/{sound.name}.asc": "x", "LICENSE.txt": "twice", "more/LICENSE.txt": "twice"}
    kept[f"{broken.name}.tar.gz.asc"] = "of another file"
    for name, text in (outdated | kept).items():
        Path("dist", name).write_text(text)
    before = tree("dist")
    code, out, _ = cli("fix", "dist", "--out-dir", "fixed")
    after = tree("fixed")
    assert (code, tree("dist")) == (0, before)
    assert after.pop(broken.name) != before.pop(broken.name)
    assert after == {name: data for name, data in before.items() if name not in outdated}
    assert all(name in out for name in (*outdated, EXT, "Signed ad hoc"))


def test_a_second_run_removes_its_own_copy_of_a_checksum_that_is_now_outdated(cli, broken):
    Path("dist/SHA256SUMS").write_text(hashlib.sha256(broken.read_bytes()).hexdigest())
    cli("fix", "dist", "--out-dir", "fixed", "--ignore", "bad-signature")
    assert "SHA256SUMS" in tree("fixed")
    cli("fix", "dist", "--out-dir", "fixed")
    assert list(tree("fixed")) == [broken.name]


def test_a_report_never_takes_an_artifacts_place(cli, broken):
    before = broken.read_bytes()
    code, out, err = cli("fix", "dist", "--out-dir", "fixed", "--output", str(broken))
    assert (code, broken.read_bytes()) == (2, before)
    assert "would destroy that file" in err and "PASS" in out


@pytest.mark.parametrize("folder", [".", "fixed"])
def test_the_offered_command_writes_outside_the_folder_that_it_mends(cli, monkeypatch, folder):
    make_wheel(Path("project", folder), IMPORTED | {EXT: STALE})
    Path("project", folder, "junk.whl").write_text("not a wheel")
    monkeypatch.chdir("project")
    out = cli("check", folder, "--exclude", "junk.whl").out
    (line,) = (line for line in out.splitlines() if "mac-artifact-check fix" in line)
    assert cli(*shlex.split(line)[1:]).code == 0


def test_no_command_is_offered_that_shuts_out_users_for_a_mere_warning(cli):
    make_wheel(Path("dist"), IMPORTED | {EXT: fixture("ext-strchrnul.so")})
    code, out, _ = cli("check", "dist")
    assert code == 0 and "shuts out" in out and "mac-artifact-check fix" not in out


@pytest.mark.parametrize(
    ("flag", "cause"),
    [("--library=~nobody0/x", "is not a file"), (f"--out-dir={'x' * 300}", "too long")],
    ids=["home", "length"],
)
def test_an_unusable_path_is_named(cli, broken, flag, cause):
    code, _, err = cli("fix", "dist", "--dry-run", flag)
    assert code == 2 and cause in err and "internal error" not in err


def test_an_unchanged_file_keeps_its_signature_though_its_namesake_changed(cli, broken):
    sound = make_wheel(Path("dist/more"), IMPORTED | {EXT: fixture("ext.so")})
    Path(f"{broken}.asc").write_text("of the broken one")
    Path(f"{sound}.asc").write_text("of the sound one")
    assert cli("fix", "dist", "--out-dir", "fixed").code == 0
    assert set(tree("fixed")) == {broken.name, f"more/{sound.name}", f"more/{sound.name}.asc"}


def test_the_same_input_gives_the_same_bytes_and_a_second_pass_changes_nothing(cli, broken):
    for source, target in (("dist", "a"), ("dist", "b"), ("a", "c")):
        cli("fix", source, "--out-dir", target)
    assert tree("a") == tree("b") == tree("c") != tree("dist")


def test_files_of_an_earlier_run_are_pointed_out(cli, broken):
    make_wheel(Path("fixed"), {}, version="0.9")
    assert "demo-0.9" in cli("fix", "dist", "--out-dir", "fixed").out


def test_it_compares_the_mended_files_with_a_baseline(cli, broken):
    old = make_wheel(Path("old"), IMPORTED | {EXT: STALE}, version="0.9")
    code, out, _ = cli("fix", "dist", "--dry-run", "--baseline", old, "--fail-on", "new")
    assert (code, "1 mended" in out) == (0, True)


def test_a_dry_run_writes_nothing(cli, broken):
    code, out, _ = cli("fix", broken, "--dry-run", "--out-dir", "fixed")
    assert (code, "Signed ad hoc" in out, Path("fixed").exists()) == (0, True, False)
    assert cli("fix", broken, "--dry-run").code == 0


def test_errors_that_remain_give_1_and_an_unreadable_input_2(cli, broken):
    make_wheel(Path("dist"), IMPORTED | {EXT: fixture("ext-x86_64.so")}, name="intel")
    assert cli("fix", "dist", "--out-dir", "fixed").code == 1
    Path("dist/cut-1.0-py3-none-any.whl").write_bytes(b"PK")
    code, out, err = cli("fix", "dist", "--out-dir", "again")
    assert "could not be read, and so are not written" in out
    assert (code, "cut-1.0" in err, tree("again")) == (2, True, tree("fixed"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("dist", "--out-dir"),
        ("dist --out-dir dist/fixed", "must be outside"),
        ("dist/*.whl --out-dir dist", "would overwrite"),
        ("dist/*.whl --out-dir link", "would overwrite"),
        ("dist --out-dir notes.txt", "is a file"),
        ("dist --out-dir notes.txt/x", "cannot write"),
        ("dist --dry-run --library absent.dylib", "absent.dylib is not a file"),
        ("dist --dry-run --library notes.txt", "not a macOS library"),
        ("dist --dry-run --library intel.dylib", "built for x86_64"),
        ("requirements.txt --dry-run", "requirements.txt lists"),
        ("dist other --out-dir fixed", "two different files"),
    ],
)
def test_bad_usage_is_named_and_loses_nothing(arguments, message, cli, broken):
    Path("notes.txt").write_text("some notes")
    Path("requirements.txt").write_text("demo==1.0")
    Path("link").symlink_to("dist")
    shutil.copy(FIXTURES / "liba-x86_64.dylib", "intel.dylib")
    make_wheel(Path("other"), {})
    before = tree(".")
    code, _, err = cli("fix", *arguments.split())
    assert (code, message in err, tree(".")) == (2, True, before)


def test_a_failed_write_leaves_no_part_of_a_file(cli, broken, monkeypatch):
    def fill_the_disk(_, target):
        Path(target).write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    code, _, err = cli("fix", broken, "--out-dir", "fixed")
    assert (code, "No space left" in err, tree("fixed")) == (2, True, {})


@pytest.mark.parametrize("folder", ["dist", *HOSTILE[:2], "-rf"])
def test_the_command_that_a_report_gives_mends_it(folder, cli):
    make_wheel(Path(folder), IMPORTED | {EXT: STALE})
    out = cli("check", f"./{folder}").out
    assert "codesign" not in out
    assert "codesign" in cli("check", f"./{folder}", "--verbose").out
    (line,) = (line for line in out.splitlines() if "mac-artifact-check fix" in line)
    assert cli(*shlex.split(line)[1:]).code == cli("check", "fixed").code == 0


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_apples_commands_are_folded_away(format, broken):
    before, _, after = api.render(api.check("dist"), format).partition("codesign")
    assert "mac-artifact-check fix dist --out-dir fixed" in before + after
    assert before.rindex("<details") > before.rfind("</details")


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_stored_report_lists_the_changes(format, cli, broken):
    cli("fix", "dist", "--out-dir", "fixed", "--output", "report.json")
    (artifact,) = json.loads(Path("report.json").read_text())["artifacts"]
    assert artifact["sha256"] == hashlib.sha256(tree("fixed")[broken.name]).hexdigest()
    assert "Signed ad hoc" in cli("render", "report.json", "report.json", "--format", format).out
