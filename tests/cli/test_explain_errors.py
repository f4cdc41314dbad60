import io
import sys

import pytest

SITE = "/Users/a/my app/.venv/lib/python3.12/site-packages"
OPEN = f"ImportError: dlopen({SITE}/demo/ext.so, 0x0002): "
TRIED = f"{OPEN}tried: '{SITE}/demo/ext.so' "
CHECK_SITE = f"mac-artifact-check check '{SITE}'"
CASES = {
    "intel library": (
        f"{TRIED}(mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))",
        "ext.so holds no code for Apple Silicon",
        CHECK_SITE,
    ),
    "intel python": (
        f"{TRIED}(mach-o file, but is an incompatible architecture (have (arm64), need (x86_64)))",
        "running under Rosetta",
        "command -v python3",
    ),
    "homebrew": (
        f"{OPEN}Library not loaded: /opt/homebrew/opt/libomp/lib/libomp.dylib\n  Referenced from",
        "brew install libomp",
        CHECK_SITE,
    ),
    "rpath": (
        "dyld[1]: Library not loaded: @rpath/libz.dylib\n"
        "  Referenced from: <A> /Applications/My Tool.app/Contents/MacOS/tool\n  Reason: none",
        "did not find @rpath/libz.dylib",
        "check '/Applications/My Tool.app'",
    ),
    "symbol": (f"{OPEN}symbol not found in flat namespace '_foo'", "has: _foo.", CHECK_SITE),
    "newer macOS": (
        f"{OPEN}Symbol not found: _a Referenced from: x (built for macOS 14.0 which is newer than "
        "running OS)",
        "built for macOS 14.0",
        "explain min-os",
    ),
    "flaw": (f"{TRIED}(duplicate LC_RPATH '@loader_path')", "a flaw", "explain malformed-binary"),
    "linux file": (f"{TRIED}(slice is not valid mach-o file)", "not a macOS library", CHECK_SITE),
    "killed": ("zsh: killed ./tool", "code signature", "explain bad-signature"),
    "pip": (
        "\x1b[31mERROR: No matching distribution found for tensorflow-text==2.13.0\x1b[0m",
        "no file of tensorflow-text",
        "check pkg:pypi/tensorflow-text@2.13.0",
    ),
    "pip build": ("ERROR: Failed building wheel for grpcio", "compile", "check pkg:pypi/grpcio"),
    "jvm": (
        "java.lang.UnsatisfiedLinkError: no snappyjava in java.library.path: /Library/Java",
        "A Java library",
        "explain loader-path",
    ),
    "node": (
        "Error: Cannot find module \u2018@rollup/rollup-darwin-arm64\u2019 at /node_modules/x",
        "the one for Apple Silicon is not installed",
        "check package-lock.json",
    ),
    "container": ("Error: /app/a.node: invalid ELF header", "comes from Linux", "uname"),
    "jvm in a container": (
        "UnsatisfiedLinkError: no a in java.library.path, a.so: cannot open shared object file",
        "comes from Linux",
        "uname",
    ),
    "jvm's temporary copy": (
        "UnsatisfiedLinkError: dlopen(/var/T/a.tmp, 0x0001): tried: '/var/T/a.tmp' (fat file, but "
        "missing compatible architecture (have 'i386,x86_64', need 'arm64e'))",
        "a.tmp holds no code for Apple Silicon",
        "check THE-JAR",
    ),
    "part of a message": (
        "... (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64e')",
        "A library holds no code for Apple Silicon",
        "in place of the capitals",
    ),
    "absent file": ("dlopen(/a/b.so, 6): image not found", "did not find /a/b.so", "check THE-"),
    "no addon": ("node-pre-gyp ERR! install response status 404", "no prebuilt", "node_modules"),
    "no exec bit": ("Error: spawn /a/node_modules/b/c EACCES", "chmod +x", "check /a/node_modules"),
    "checksum": ("Error: SHA256 mismatch", "its checksum", "explain bad-checksum"),
    "damaged": (
        "Tool Is Damaged And Can\u2019t Be Opened.",
        "its signature",
        "explain broken-seal",
    ),
    "not notarized": (
        "\u201cTool.app\u201d can\u2019t be opened because Apple cannot check it for malicious",
        "Developer ID",
        "explain gatekeeper",
    ),
    "another team": (
        f"{TRIED}(code signature in <A> 'ext.so' not valid for use in process: mapping process and "
        "mapped file (non-platform) have different Team IDs)",
        "who signed it",
        "explain hardened-runtime",
    ),
    "unsigned": ("missing code signature", "has no code signature", "explain bad-signature"),
    "lazy symbol": ("missing symbol called", "does not say which", "explain missing-symbol"),
    "damaged, in short": ("MyApp is damaged", "its signature", "explain broken-seal"),
    "jansi": ("Unable to load jansi native library", "A Java library", "check THE-JAR"),
    "mypyc": ("No module named 'b4308b__mypyc'", "lacks b4308b__mypyc", "explain missing-artifact"),
    "does not start": (
        "The application /Applications/Tool.app cannot be opened for an unexpected reason",
        "could not start the app",
        "check /Applications/Tool.app",
    ),
}


@pytest.mark.parametrize(("pasted", "meaning", "command"), CASES.values(), ids=CASES)
def test_an_error_is_explained(cli, pasted, meaning, command):
    code, out, _ = cli("explain", pasted)
    assert code == 0
    assert meaning in " ".join(out.split())
    assert command in out


def test_a_long_log_may_be_piped(cli, monkeypatch):
    log = b"building \xff\r\n" * 100_000 + b"Bad CPU type in executable\r\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(log)))
    assert "install-rosetta" in cli("explain", "-").out


def test_a_log_from_powershell_may_be_piped(cli, monkeypatch):
    log = "Bad CPU type in executable\r\n".encode("utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(log)))
    assert "install-rosetta" in cli("explain", "-").out


def test_a_path_is_quoted_in_the_command(cli):
    out = cli("explain", "dlopen(/a;$x/site-packages/b.so, 2): Symbol not found: _f").out
    assert "check '/a;$x/site-packages'" in out


def test_an_unknown_error_is_not_guessed_at(cli):
    code, out, err = cli("explain", "ZeroDivisionError: division by zero")
    assert (code, out) == (2, "")
    assert "not an error that this version knows" in err
