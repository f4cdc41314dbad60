"""Words a group of broken links, and works out the commands that mend them."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, normpath, relpath

from mac_artifact_check._formats.wheel import ANY_PYTHON
from mac_artifact_check._loaders.tree import ROOT
from mac_artifact_check._macos.libraries import is_system_path, status
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.links import BrokenLink, broken_links
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import files_of, listing, operands, script, who
from mac_artifact_check._text import shell_path, shell_word
from mac_artifact_check._versions import MacOS

Faults = Sequence[Fault[BrokenLink]]

_PYTHON_ITSELF = re.compile(r"Python3?\.framework/|/libpython3[^/]*$")
_DATA_SCHEME = re.compile(r"[^/]+(\.data/\w+/)")
_LIBRARY_FILE = re.compile(r"\.(?:dylib|so|jnilib)$")
_WHEEL_PREVENTION = (
    "To prevent it, repair the wheel with delocate-wheel (cibuildwheel's repair-wheel-command "
    "does by default), or with maturin's `--auditwheel repair`."
)
_CMAKE_PREVENTION = (
    "To prevent it, link statically, or ship the library and set CMAKE_INSTALL_RPATH to a path "
    "from @loader_path."
)


def link_findings(subject: Subject, rule: str, *, fixed: bool) -> Iterator[Finding]:
    for faults in subject.group(rule, broken_links(subject, fixed=fixed)):
        first = faults[0].data
        fields = {
            "message": _message(subject, faults),
            "details": _details(subject, faults),
            "chain": (*first.load.chain(first.miss.importer), first.miss.link.name),
        }
        if first.kind == "unverified":
            advice = f"Pass {listing(first.providers)} with --with, or use --fetch-dependencies."
            yield subject.finding(rule, faults, advice=advice, **fields)
        elif first.kind in ("declared", "made-later"):
            advice = "Ship the library in the artifact, so that nothing else has to supply it."
            yield subject.finding(rule, faults, advice=advice, **fields)
        else:
            yield subject.finding(rule, faults, **fields, **_remedy(subject, faults))


def _message(subject: Subject, faults: Faults) -> str:
    first = faults[0].data
    leaves = listing(basename(fault.data.miss.link.name) for fault in faults)
    needs = who(faults, "needs", "need")
    match first.kind:
        case "unverified":
            return (
                f"{needs} {leaves}, probably from {listing(first.providers)}, which was not given"
            )
        case "declared":
            return f"{needs} {leaves}, which users are told to install"
        case "made-later":
            return f"{needs} {leaves}: {subject.plan.made_at_install(first.miss.link.name)}"
        case "rescued":
            return f"{needs} {leaves}; the system's copy stands in, but only for an SDK below 14"
    name = first.miss.link.name
    spared = "; the rest of the package may work" if first.kind == "optional" else ""
    if since := _added_in(first):
        return f"{needs} {leaves}, which macOS has only from {since}{spared}"
    if not name.startswith("/"):
        return f"{who(faults, 'cannot', 'cannot')} find {leaves} once installed{spared}"
    if spared:
        return f"{needs} {leaves}, which a clean Mac lacks{spared}"
    if is_system_path(name):
        return f"{needs} {name} ({status(name).reason})"
    return f"{needs} {name}, which a clean Mac does not have"


def _added_in(broken: BrokenLink) -> MacOS | None:
    """The macOS that brought the library, if only older ones lack it."""
    last = broken.miss.macos[-1].last if broken.miss.macos else None
    return last and last.next()


def _details(subject: Subject, faults: Faults) -> tuple[Detail, ...]:
    first = faults[0].data
    names = list(dict.fromkeys(fault.data.miss.link.name for fault in faults))
    details = [Detail("links", names[0]), Detail("which is", _whereabouts(first))]
    if first.shipped:
        details.append(Detail("shipped as", first.shipped.name))
    if first.kind in ("missing", "optional", "made-later"):
        aborts = status(names[0]).reason.startswith("aborts")
        seen = "loading libcrypto in an unsafe way" if aborts else f"Library not loaded: {names[0]}"
        details.append(Detail("users see", seen))
    details += [Detail("also links", name) for name in names[1:]]
    if first.kind == "optional":
        details.append(Detail("decided by", "the `required` and `optional` settings"))
    return tuple(details)


def _whereabouts(broken: BrokenLink) -> str:
    miss, name = broken.miss, broken.miss.link.name
    if name.startswith("/"):
        return status(name).reason if is_system_path(name) else "a path on the build machine"
    if name.startswith("@rpath/"):
        folders = listing(_shown(dirname(path)) for path in miss.tried)
        return f"not in {folders}" if folders else "sought nowhere: there is no LC_RPATH"
    if not miss.tried[0].startswith(ROOT):
        anchor = (
            "the host program" if name.startswith("@executable_path") else "the working directory"
        )
        return f"relative to {anchor}, not to the artifact"
    place = _shown(miss.tried[0])
    pair = (miss.importer, broken.shipped) if broken.shipped else ()
    if moved := next(filter(None, (_DATA_SCHEME.match(file.member) for file in pair)), None):
        return f"{place}: pip moves {moved[1]} when it installs, and the link does not allow for it"
    return f"{place}, where no such file is installed"


def _shown(path: str) -> str:
    if not path.startswith(ROOT):
        return path
    path = normpath(path[len(ROOT) + 1 :] or ".")
    _, site_packages, inside = path.partition("site-packages")
    if site_packages:
        return site_packages + inside
    return f"<install folder>/{path}".removesuffix("/.")


def _remedy(subject: Subject, faults: Faults) -> dict[str, object]:
    first, files = faults[0].data, files_of(faults)
    name = first.miss.link.name
    if _PYTHON_ITSELF.search(name) and subject.package.format == "wheel" and not first.shipped:
        return {
            "advice": "Do not link Python itself: build with `-undefined dynamic_lookup`.",
            "prevention": "To prevent it, link CMake's Python::Module, not Python::Python.",
        }
    if since := _added_in(first):
        weak = "-weak_framework" if ".framework/" in name else "-weak-l"
        return {
            "advice": f"Link weakly ({weak}) and test for it at run time, or claim macOS {since} "
            "as the minimum.",
            "prevention": "To prevent it, set MACOSX_DEPLOYMENT_TARGET to the oldest macOS that "
            "you support: the linker then makes such links weak.",
        }
    commands = [line for fault in faults for line in _relink(subject, fault.data)]
    prevention = _WHEEL_PREVENTION if subject.package.format == "wheel" else _CMAKE_PREVENTION
    if first.shipped:
        advice = "Point the link at the copy that is installed."
        if ".data/" in first.miss.importer.member and "/site-packages/" in first.miss.importer.path:
            prevention = "To prevent it, have the package at the wheel's root before delocate runs."
    elif first.miss.system_copy:
        advice = f"Link the system's {first.miss.system_copy}, or ship your own copy."
    elif not commands:
        advice, files = "Ship the library at the place that the link names.", []
    else:
        several = len({basename(fault.data.miss.link.name) for fault in faults}) > 1
        advice = (
            f"Put a copy of {'each' if several else 'the'} library beside the file that needs it, "
            "and point the link there. If users are told to install it, list it under "
            "`external-libraries`."
        )
    return script(subject, advice, commands, sign=files) | {"prevention": prevention}


def _relink(subject: Subject, broken: BrokenLink) -> Iterator[str]:
    importer, name, shipped = broken.miss.importer, broken.miss.link.name, broken.shipped
    folder = shell_path(f"{dirname(importer.member) or '.'}/")
    target = f"@loader_path/{basename(name)}"
    if shipped:
        route = relpath(f"/{shipped.path}", f"/{dirname(importer.path)}")
        # A route through the Python version's folder holds only where the tag fixes the version.
        if ANY_PYTHON in route and subject.plan.tree.owns(shipped):
            yield f"cp {operands([shipped])} {folder}"
        else:
            target = f"@loader_path/{route}"
    elif broken.miss.system_copy:
        target = broken.miss.system_copy
    elif name.startswith("/") and not is_system_path(name) and _LIBRARY_FILE.search(name):
        yield f"cp {shell_word(name)} {folder}"
    change = f"-change {shell_word(name)} {shell_word(target)}"
    if target != name:
        yield f"install_name_tool {change} {operands([importer])}"
