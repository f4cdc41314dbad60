"""Regenerates the tables of system symbols and frameworks. See docs/macos-data.md."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from mac_artifact_check._versions import FIRST_ARM64, MacOS

DATA = Path(__file__).parents[1] / "src/mac_artifact_check/_macos/data"
OPEN_LICENCE = re.compile(r"APPLE_\w*LICENSE_HEADER|Redistribution and use|Apache License")
STREAM = r"(13basic_filebuf|14basic_[io]fstream|15basic_stringbuf|1[89]basic_[io]?stringstream)Ic"

# The LLVM release that first exported each group of names, from libc++'s ABI changelog and the
# features in its availability header. The first match counts. Availability markup can be later
# than the export: bad_function_call is marked 19, but only its what() is that new.
LLVM_RELEASES = {
    r"__atomic_(wait|notify_all|notify_one)_(native|global_table)|__atomic_monitor_global": 22,
    r"13__hash_memory": 21,
    r"27__from_chars_floating_point": 20,
    r"17bad_function_call4what|19bad_expected_access": 19,
    r"__cxa_init_primary_exception|__from_native_exception_pointer": 18,
    r"18__get_ostream_file|19__is_posix_terminal": 18,
    r"St3__13pmr": 16,
    r"22__libcpp_verbose_abort": 15,
    r"8to_charsEPcS0_[def]|17bad_function_call": 14,
    rf"^__Z(T[CISTV])?NK?St3__1{STREAM}|codecvt(_byname)?ID[is]Du": 12,
}
# The header rounds LLVM 12 up to macOS 12.3, which would fault files that are sound on 12.0.
EARLIER_THAN_MARKED = {12: MacOS(12)}
# PyObjC packages that wrap something other than a top-level framework of the same name.
NOT_FRAMEWORKS = {
    *("DictionaryServices", "FSEvents", "GameCenter", "LaunchServices", "SearchKit"),
    *("libdispatch", "libxpc"),
}


def run(*command: str | Path, stdin: str = "") -> str:
    return subprocess.run(command, input=stdin, capture_output=True, text=True).stdout


def write(name: str, sources: str, rows: Iterable[str]) -> None:
    lines = sorted(set(rows))
    if not lines:
        raise SystemExit(f"nothing was found for {name}")
    header = f"Written by scripts/{Path(sys.argv[0]).name}.\n{sources}".replace("\n", "\n# ")
    (DATA / name).write_text(f"# {header}\n\n" + "\n".join(lines) + "\n", encoding="utf-8")


def stub_exports(stub: Path) -> set[str]:
    """The names that a text stub lists for any arm64 target."""
    lists = r"- targets: +\[([^]]*)\]((?:\s+[\w-]+: +\[[^]]*\])+)"
    return {
        name
        for targets, body in re.findall(lists, stub.read_text())
        if "arm64" in targets
        for names in re.findall(r"symbols: +\[([^]]*)\]", body)
        for name in re.findall(r"[^\s,']+", names)
        if not name.startswith("$ld$")
    }


def snapshots(zig_folders: list[Path]) -> Iterator[tuple[MacOS, set[str]]]:
    """What libSystem exported in each SDK that Zig has shipped a stub of."""
    for folder in zig_folders:
        for stub in (folder / "libc/darwin").glob("libSystem*.tbd"):
            if not (sdk := stub.stem.partition(".")[2]):
                [sdk] = json.loads(stub.with_name("SDKSettings.json").read_text()).values()
            yield MacOS.parse(sdk), stub_exports(stub)


def version(mark: str) -> MacOS:
    """Some headers still call macOS 26 by the number that it had before its release, 16."""
    return MacOS.parse(re.sub(r"^16\b", "26", mark))


def declarations(include: Path, headers: Iterable[Path]) -> Iterator[tuple[str, MacOS]]:
    """The functions and variables of the openly licensed headers, each with its first macOS."""
    for header in headers:
        if not OPEN_LICENCE.search(header.read_text(errors="replace")):
            continue
        flags = "-target arm64-apple-macos11 -fsyntax-only -fblocks -Xclang -ast-dump -xc -"
        source = f'#include <sys/types.h>\n#include "{header}"'
        tree = run("clang-19", "-isystem", include, *flags.split(), stdin=source)
        for node in re.split(r"^[|`]-", tree, flags=re.MULTILINE):
            if name := re.match(r"(?:Function|Var)Decl [^']* (\w+) '", node):
                label = re.search(r'AsmLabelAttr .*"(.+)"', node)
                first = re.search(r"AvailabilityAttr .* macos ([0-9.]+) ", node)
                yield label[1] if label else f"_{name[1]}", version(first[1] if first else "0")


def update_libsystem(zig: Path, older_zigs: list[Path]) -> None:
    exports = dict(snapshots([zig, *older_zigs]))
    newest = exports[max(exports)]
    include = zig / "libc/include/any-darwin-any"
    dated = re.compile(rb"(macosx?\(|__MAC_|AVAILABLE\()\s*(1[1-9]|2[0-9])")
    headers = [path for path in include.rglob("*.h") if dated.search(path.read_bytes())]
    write(
        "libSystem.exports.txt",
        f"Names from the libSystem stub for SDK {max(exports)} that comes with Zig (MIT).",
        newest,
    )
    write(
        "libSystem.introduced.txt",
        "From availability marks in Zig's copy of the Darwin headers (APSL-2.0, Apache-2.0, BSD),\n"
        "less the names that an SDK older than the mark already exported.",
        (
            f"{name} {first}"
            for name, first in declarations(include, headers)
            if first > FIRST_ARM64 and name in newest
            if not any(name in names for sdk, names in exports.items() if sdk < first)
        ),
    )
    runtime = dict(declarations(include, (include / "objc").glob("*.h")))
    write(
        "libobjc.exports.txt",
        "From the Objective-C runtime's headers (APSL-2.0). prefixes.txt covers the rest.",
        (name for name in runtime if re.match(r"_(class|imp|ivar|method|object|pro|sel_)", name)),
    )


def llvm_to_macos(availability: Path) -> dict[int, MacOS]:
    text = availability.read_text()
    mark = r"LLVM_(\d+)_ATTRIBUTE[\s\\]+__attribute__\(\(availability\(macos, strict, introduced = "
    shipped = {int(n): MacOS.parse(first) for n, first in re.findall(mark + r"([\d.]+)", text)}
    for release, same_as in re.findall(r"LLVM_(\d+) _LIBCPP_INTRODUCED_IN_LLVM_(\d+)", text):
        shipped[int(release)] = shipped[int(same_as)]
    return shipped | EARLIER_THAN_MARKED


def update_libcxx(zig: Path, dylibs: list[Path]) -> None:
    listing = run("llvm-objdump-19", "--macho", "--exports-trie", *dylibs)
    names = set(re.findall(r"^(?:0x\w+|\[re-export\]) +(\S+)", listing, re.MULTILINE))
    shipped = llvm_to_macos(zig / "libcxx/include/__configuration/availability.h")
    newest = shipped[max(shipped)]
    unshipped = f"{MacOS(newest.major, newest.minor + 1)}+"
    rows = []
    for name in names:
        if release := next((n for key, n in LLVM_RELEASES.items() if re.search(key, name)), None):
            rows.append(f"{name} {shipped[release] if release <= max(shipped) else unshipped}")
    licence = "(Apache-2.0 WITH LLVM-exception)"
    write("libc++.exports.txt", f"Exports of LLVM's libc++ and libc++abi {licence}.", names)
    write(
        "libc++.introduced.txt",
        f"From libc++'s ABI changelog and availability header {licence}.\n"
        "A + marks a name in no macOS that the header knows: the version is a lower bound.",
        rows,
    )


def update_frameworks(metadata: Path) -> None:
    rows = []
    requirement = r'pyobjc-framework-(\w+)==[\d.]+(?:; platform_release >= "(\d+)\.\d+")?$'
    for name, darwin in re.findall(requirement, metadata.read_text(), re.MULTILINE):
        kernel = int(darwin or 0)
        first = MacOS(kernel - 9 if kernel < 25 else kernel + 1)  # Darwin 24 is 15, and 25 is 26
        if name not in NOT_FRAMEWORKS:
            rows.append(
                f"{name}.framework {'present' if first <= FIRST_ARM64 else f'added {first}'}"
            )
    write("frameworks.txt", "From the requirements of PyObjC (MIT), by major version.", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--zig", type=Path, required=True, help="the newest Zig's lib folder")
    add("--older-zig", type=Path, nargs="+", required=True, help="older Zigs' lib folders")
    add("--libcxx", type=Path, nargs="+", required=True, help="LLVM's libc++ dylibs for arm64")
    add("--pyobjc", type=Path, required=True, help="the METADATA file of the pyobjc wheel")
    sources = parser.parse_args()
    update_libsystem(sources.zig.resolve(), sources.older_zig)
    update_libcxx(sources.zig, sources.libcxx)
    update_frameworks(sources.pyobjc)


if __name__ == "__main__":
    main()
