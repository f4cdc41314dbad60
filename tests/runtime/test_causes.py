import pytest

from mac_artifact_check._runtime import mac
from mac_artifact_check._runtime.causes import cause_in, failure_of
from mac_artifact_check._runtime.host import this_host
from mac_artifact_check._runtime.observation import Kind
from mac_artifact_check._runtime.process import Ended

OPEN = "ImportError: dlopen(/v/ext.so, 0x0002): "
FROM = "\n  Referenced from: <0A1B2C3D-0000-1111-2222-333344445555> /v/ext.so\n  "
LINK = f"{OPEN}Library not loaded: @rpath/libz.1.dylib{FROM}Reason: "
OLD = "dlopen(/v/ext.so, 2): no suitable image found.  Did find:\n\t/v/ext.so: "
REASONS = {
    "but is an incompatible architecture (have 'x86_64', need 'arm64')": Kind.WRONG_ARCH,
    "but missing compatible architecture (have 'x86_64', need 'arm64')": Kind.WRONG_ARCH,
    "not a mach-o file": Kind.WRONG_PLATFORM,
    "slice is not valid mach-o file": Kind.WRONG_PLATFORM,
    "but incompatible platform (have 'iOS-simulator', need 'macOS')": Kind.WRONG_PLATFORM,
    "cannot link against bundle '/v/x'": Kind.MALFORMED,
    "unloadable mach-o file type 10 '/v/x'": Kind.MALFORMED,
    "slice is not page aligned": Kind.MALFORMED,
    "duplicate LC_RPATH '@loader_path'": Kind.MALFORMED,
    "missing LC_UUID load command": Kind.MALFORMED,
    "mis-aligned LINKEDIT string pool, fileOffset=0x4004": Kind.MALFORMED,
    "code signature invalid in <0A1B> '/v/x' (errno=85)": Kind.BAD_SIGNATURE,
    "code signature does not cover entire file up to signature": Kind.BAD_SIGNATURE,
    "not valid for use in process: Trying to load an unsigned library": Kind.BAD_SIGNATURE,
    "missing code signature in <0A1B> '/v/x'": Kind.BAD_SIGNATURE,
}  # fmt: skip


@pytest.mark.parametrize(("reason", "kind"), REASONS.items())
def test_a_refusal_names_the_file_that_was_refused(reason, kind):
    cryptex = "'/System/Volumes/Preboot/Cryptexes/OS/v/x' (no such file)"
    assert cause_in(f"{OPEN}tried: '/v/ext.so' ({reason}), {cryptex}") == (kind, "/v/ext.so")
    linked = f"{LINK}tried: {cryptex}, '/v/libz.1.dylib' ({reason})"
    assert cause_in(linked) == (kind, "/v/libz.1.dylib")


@pytest.mark.parametrize(
    "reason",
    [
        "tried: '/v/libz.1.dylib' (no such file)",
        "tried: '/usr/lib/libz.1.dylib' (no such file, not in dyld cache)",
        "no LC_RPATH's found",
        "image not found",
    ],
)
def test_an_absent_library(reason):
    assert cause_in(LINK + reason) == (Kind.NO_LIBRARY, "@rpath/libz.1.dylib")


@pytest.mark.parametrize(
    ("message", "subject"),
    [
        (f"{OPEN}Symbol not found: _x{FROM}Expected in: <0A1B> /v/libz.dylib", "_x"),
        (
            f"Symbol not found: _x{FROM}(built for macOS 14.0 which is newer than running OS)",
            "_x",
        ),
        (
            f"{OPEN}Symbol not found: _x{FROM}Expected as weak-def export from some loaded dylib",
            "_x",
        ),
        (f"{OPEN}symbol not found in flat namespace '_x'", "_x"),
        (f"{OPEN}symbol not found in flat namespace (_x)", "_x"),
        (f"{OPEN}weak-def symbol not found '_x'", "_x"),
        ("dyld[7]: missing symbol called", ""),
        ("dyld[7]: missing lazy symbol called", ""),
    ],
)
def test_a_missing_symbol(message, subject):
    assert cause_in(message) == (Kind.NO_SYMBOL, subject)


@pytest.mark.parametrize(
    ("message", "kind", "subject"),
    [
        (f"{OLD}mach-o, but wrong architecture", Kind.WRONG_ARCH, "/v/ext.so"),
        (f"{OLD}no matching architecture in universal wrapper", Kind.WRONG_ARCH, "/v/ext.so"),
        (f"{OLD}truncated mach-o error: segment __TEXT", Kind.MALFORMED, "/v/ext.so"),
        ("dlopen(libz.dylib, 6): image not found", Kind.NO_LIBRARY, "libz.dylib"),
        (
            "dlopen(a b.dylib, 0x0006): tried: 'a b.dylib' (no such file)",
            Kind.NO_LIBRARY,
            "a b.dylib",
        ),
        ("sh: bin/tool: Bad CPU type in executable", Kind.WRONG_ARCH, ""),
        ("/bin/sh: bin/tool: Permission denied", Kind.NOT_EXECUTABLE, "bin/tool"),
        ("java.lang.UnsatisfiedLinkError: no z in java.library.path: .", Kind.NO_NATIVE, "z"),
        ("AssertionError: the code signature test got 41", Kind.OTHER, ""),
    ],
)
def test_other_messages(message, kind, subject):
    assert cause_in(message) == (kind, subject)


@pytest.mark.parametrize(
    ("ended", "cause"),
    [
        (Ended(None, ""), (Kind.HANG, "")),
        (Ended(-9, ""), (Kind.KILLED, "SIGKILL")),
        (Ended(139, ""), (Kind.CRASH, "SIGSEGV")),
        (Ended(-6, "#\n#  SIGBUS (0xa) at pc=0x1"), (Kind.CRASH, "SIGBUS")),
        (Ended(-6, f"dyld[7]: Library not loaded: /a.dylib{FROM}"), (Kind.NO_LIBRARY, "/a.dylib")),
        (Ended(1, "1 failed"), (Kind.OTHER, "")),
    ],
)
def test_how_a_process_ended(ended, cause):
    assert failure_of(ended).cause == cause


@pytest.mark.parametrize(
    ("machine", "translated", "described", "native"),
    [
        ("arm64", "0", "macOS 15.6 arm64", True),
        ("x86_64", "1", "macOS 15.6 x86_64 under Rosetta", False),
        ("x86_64", "", "macOS 15.6 x86_64", False),
    ],
)
def test_only_a_native_arm64_process_counts(monkeypatch, machine, translated, described, native):
    answers = {"-productVersion": "15.6.1", "sysctl.proc_translated": translated}
    monkeypatch.setattr(mac, "_ask", lambda *command: answers[command[-1]])
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: machine)
    assert (str(this_host()), this_host().apple_silicon) == (described, native)
