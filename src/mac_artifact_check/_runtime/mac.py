"""All that the runtime knows of macOS: its version, Rosetta, its folders and dyld's wording."""

import platform
import re
import subprocess

from mac_artifact_check._runtime.observation import Cause, Kind
from mac_artifact_check._versions import MacOS

# Besides Apple's own: drivers and plug-ins that Apple's frameworks load into any process.
SYSTEM_FOLDERS = (
    "/usr/lib/",
    "/System/",
    *(f"/Library/{name}/" for name in ("Apple", "Audio", "CoreMediaIO", "GPUBundles")),
)

_REFUSALS = {
    Kind.WRONG_ARCH: "incompatible architecture|missing compatible architecture"
    "|but wrong architecture|no matching architecture|Bad CPU type in executable",
    Kind.BAD_SIGNATURE: "code signature|not valid for use in process|unsigned library",
    Kind.WRONG_PLATFORM: "not a mach-o file|not valid mach-o file|incompatible platform"
    "|unknown file type, first eight bytes",
    Kind.MALFORMED: "duplicate (?:LC_RPATH|linked dylib|segment name)|missing LC_|mis-aligned LINK"
    "|SG_READ_ONLY|segment permissions|(?:offset|address) out of order|beyond end of file"
    "|beyond containing segment|zero-fill section|unknown bind type|truncated mach-o"
    "|not page aligned|cannot link against bundle|unloadable mach-o|malformed mach-o"
    "|exceeds vmsize|overlaps segment|missing __TEXT|required load command|too many LC_UUID"
    "|fileoffset is not zero|found in non-MH_DYLIB|failed with errno=22",
}
_SYMBOL = re.compile(
    r"Symbol not found: (\S+)|symbol not found (?:in flat namespace )?['(]([^')\s]+)"
    r"|missing (?:lazy )?symbol called"
)
_NOT_LOADED = re.compile(r"Library not loaded: '?(.+?)'?\s*(?:Referenced from|$)", re.MULTILINE)
_OPENED = re.compile(r"dlopen\((.+?), (?:0x)?[0-9A-Fa-f]+\): ")
_ABSENT = re.compile(r"\(no such file|image not found")
_TRIED = re.compile(r"'([^'\n]+)' \((?=[^'\n]*$)")


def version() -> MacOS:
    # Unlike platform.mac_ver(), sw_vers does not say 10.16 to a Python built with an old SDK.
    return MacOS.parse(_ask("/usr/bin/sw_vers", "-productVersion"))


def processor() -> str:
    """`arm64` only if this process is native: under Rosetta the kernel answers x86_64."""
    machine = platform.machine()
    translated = _ask("/usr/sbin/sysctl", "-in", "sysctl.proc_translated") == "1"
    return "x86_64 under Rosetta" if translated else machine


def _ask(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def dyld_cause(message: str) -> Cause | None:
    if symbol := _SYMBOL.search(message):
        return Cause(Kind.NO_SYMBOL, symbol[1] or symbol[2] or "")
    named = _NOT_LOADED.search(message) or _OPENED.search(message)
    for kind, wording in _REFUSALS.items():
        if (refusal := re.search(wording, message)) and (named or "Bad CPU" in refusal[0]):
            tried = _TRIED.search(message, 0, refusal.start())
            file = tried or named
            return Cause(kind, file[1] if file else "")
    if named and (named.re is _NOT_LOADED or _ABSENT.search(message)):
        return Cause(Kind.NO_LIBRARY, named[1])
    return None
