"""Words a group of broken links."""

import re
from collections.abc import Callable, Sequence
from posixpath import basename, dirname, normpath

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.links import LinkDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.tree import ROOT
from mac_artifact_check._macos.libraries import is_system_path, status
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.binaries.too_new import added_in
from mac_artifact_check._rules.core.build_advice import build_advice
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.wording import who
from mac_artifact_check._rules.links.broken import BrokenLink, is_fixed
from mac_artifact_check._rules.links.edits import can_stand_in, links_its_host
from mac_artifact_check._text import listing

Faults = Sequence[Fault[BrokenLink]]

_DATA_SCHEME = re.compile(r"[^/]+(\.data/\w+/)")
_OWNERS = {
    "/opt/homebrew/": "Homebrew",
    "/usr/local/opt/": "Homebrew",
    "/usr/local/Cellar/": "Homebrew",
    "/opt/local/": "MacPorts",
    "/nix/": "Nix",
}
_FORMULA = re.compile(r"/(?:opt/homebrew|usr/local)/(?:opt|Cellar)/([^/]+)/")
_SHIP_IT = "Put the library in the package, so that nothing else has to supply it."
_MOST_LISTED = 20  # further links of one finding


class LinkWording:
    """Each kind of broken link has a method of its own, which keeps the kinds apart as findings."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection, self._ecosystem = inspection, inspection.ecosystem

    def for_link(self, broken: BrokenLink, doubt: Doubt | None) -> Callable[[Faults], Explanation]:
        kinds: dict[Doubt | None, Callable[[Faults], Explanation]] = {
            None: _too_new if added_in(broken.miss) else self._missing,
            LinkDoubt.SYSTEM_COPY: _replaced_by_system,
            LinkDoubt.DECLARED: _declared,
            LinkDoubt.MADE_BY_SCRIPT: _made_later,
            LinkDoubt.NOT_GIVEN: self._from_another_package,
        }
        return kinds.get(doubt, self._perhaps_from_another_package)

    def _from_another_package(self, faults: Faults) -> Explanation:
        names = _awaited(faults)
        ending = f", probably from {listing(names)}, which is not part of this check"
        return _needs(faults, ending, ask_for(names, self._inspection))

    def _perhaps_from_another_package(self, faults: Faults) -> Explanation:
        advice = ask_for(names, self._inspection) if (names := _awaited(faults)) else _SHIP_IT
        return _needs(faults, ", which is not in this package", advice)

    def _missing(self, faults: Faults) -> Explanation:
        first, names = faults[0].data, _names(faults)
        needs, seen = who(faults, "needs", "need"), f"Library not loaded: {first.name}"
        message = f"{needs} {_leaves(faults) if names[1:] else first.name}"
        if not is_fixed(first.name):
            message = f"{who(faults, 'cannot', 'cannot')} find {_leaves(faults)} once installed"
        elif is_system_path(first.name) and not names[1:]:
            message += f", which {status(first.name).reason}"
            seen = "loading libcrypto in an unsafe way" if status(first.name).aborts else seen
        elif first.shipped:
            message = f"{who(faults, 'looks', 'look')} for {_leaves(faults)} outside the package"
        else:
            message += ", which is not in this package and does not come with macOS"
        advice, prevention = self._remedy(first, several=len(names) > 1)
        return Explanation(message, advice, _details(faults), seen, prevention=prevention)

    def _remedy(self, broken: BrokenLink, *, several: bool) -> tuple[str, str]:
        """Returns the advice, and how to keep the fault from coming back."""
        importer = broken.miss.importer
        prevention = self._ecosystem.link_prevention or build_advice(importer).linking
        if links_its_host(self._ecosystem, broken):
            return (
                "Remove the link, since the Python that imports a module supplies these functions. "
                "Build with `-undefined dynamic_lookup`.",
                "To prevent it in CMake, link Python::Module and not Python::Python.",
            )
        if can_stand_in(broken):
            if ".data/" in importer.member and "/site-packages/" in importer.path:
                prevention = (
                    "To prevent it, put the package at the top of the wheel, and not under .data/, "
                    "before delocate runs."
                )
            return "Change the link so that it leads to the copy in the package.", prevention
        if broken.system_copy:
            return _link_or_ship(broken), prevention
        if broken.name.startswith("@loader_path/"):
            return "Put the library in the folder that is searched for it.", prevention
        return (
            f"Put an arm64 copy of {'each' if several else 'the'} library beside the file that "
            "needs it, and change the link to lead there. If you tell users to install it "
            "themselves, list it under `external-libraries` in the config file.",
            prevention,
        )


def _too_new(faults: Faults) -> Explanation:
    name, since = faults[0].data.name, added_in(faults[0].data.miss)
    weak = "-weak_framework" if ".framework/" in name else "-weak-l"
    return _needs(
        faults,
        f", which was added in macOS {since}",
        f"Make the library optional: link it with `{weak}`, and test for it at run time. Or state "
        f"that the package needs macOS {since}.",
    )._replace(
        users_see=f"Library not loaded: {name}",
        prevention="To prevent it, set MACOSX_DEPLOYMENT_TARGET to the oldest macOS that you "
        "support. The linker then makes such links optional.",
    )


def _replaced_by_system(faults: Faults) -> Explanation:
    return _needs(
        faults,
        ", which is not where it looks. macOS uses its own copy instead, but only because the "
        "file was built with an SDK older than 14",
        _link_or_ship(faults[0].data),
    )


def _link_or_ship(broken: BrokenLink) -> str:
    if not broken.system_copy:
        return _SHIP_IT
    return f"Link {broken.system_copy}, which comes with macOS, or put your copy in the package."


def _declared(faults: Faults) -> Explanation:
    return _needs(faults, ", which users are told to install", _SHIP_IT)


def _made_later(faults: Faults) -> Explanation:
    words = _needs(faults, ", which only an install script could supply", _SHIP_IT)
    return words._replace(users_see=f"Library not loaded: {faults[0].data.name}")


def ask_for(packages: Sequence[str], inspection: Inspection) -> str:
    """Shows a flag that works as typed: `--with` takes a bare name for a path."""
    start = inspection.ecosystem.spec_start
    flag = f"`--with {start}{packages[0]}`" if start and packages else "`--with FILE`"
    more = " and so on" if len(packages) > 1 else ""
    other = "" if inspection.settings.fetch_dependencies else ", or pass `--fetch-dependencies`"
    return f"Add {listing(packages)} to the check with {flag}{more}{other}."


def _needs(faults: Faults, ending: str, advice: str) -> Explanation:
    message = f"{who(faults, 'needs', 'need')} {_leaves(faults)}{ending}"
    return Explanation(message, advice, _details(faults))


def _awaited(faults: Faults) -> list[str]:
    return list(dict.fromkeys(name for fault in faults for name in fault.awaits or ()))


def _names(faults: Faults) -> list[str]:
    return list(dict.fromkeys(fault.data.name for fault in faults))


def _leaves(faults: Faults) -> str:
    return listing(map(basename, _names(faults)))


def _details(faults: Faults) -> tuple[Detail, ...]:
    first, (_, *others) = faults[0].data, _names(faults)
    unlisted = len(others[_MOST_LISTED:])
    return (
        Detail("links to", first.name),
        _whereabouts(first),
        Detail("copy is at", first.shipped.name if first.shipped else ""),
        *(Detail("also needs", name) for name in others[:_MOST_LISTED]),
        Detail("also needs", f"{unlisted} more" if unlisted else ""),
    )


def _whereabouts(broken: BrokenLink) -> Detail:
    miss, name = broken.miss, broken.name
    if is_system_path(name):
        return Detail("looked in", f"macOS itself, but the library {status(name).reason}")
    if name.startswith("/"):
        return Detail("looked in", _with_owner([dirname(name)]))
    if name.startswith("@rpath/"):
        folders = [_shown(dirname(path)) for path in miss.tried]
        nowhere = "no folder, because the file has no rpath (its list of folders to search)"
        return Detail("looked in", _with_owner(folders) if folders else nowhere)
    if not miss.tried[0].startswith(ROOT):
        from_program = name.startswith("@executable_path")
        anchor = "the program that loads it" if from_program else "the user's working directory"
        return Detail("looked in", f"a folder relative to {anchor}, and not to the package")
    place = _shown(dirname(miss.tried[0]))
    pair = (miss.importer, broken.shipped) if broken.shipped else ()
    if moved := next(filter(None, (_DATA_SCHEME.match(file.member) for file in pair)), None):
        place += f"; pip moves {moved[1]} when it installs, and the link does not follow"
    return Detail("looked in", place)


def _with_owner(folders: Sequence[str]) -> str:
    """Lists the folders, and says who made them if they are all outside the artifact."""
    if not all(folder.startswith("/") and not is_system_path(f"{folder}/") for folder in folders):
        return listing(folders)
    owners = [next((n for start, n in _OWNERS.items() if f.startswith(start)), "") for f in folders]
    formula = _FORMULA.match(f"{folders[0]}/") if len(set(folders)) == 1 else None
    installed = f"`{formula[1]}`" if formula else "the library"
    where = f"where {' or '.join(dict.fromkeys(owners))} installed {installed}"
    where = where if all(owners) else "on a machine that is set up like the build machine"
    verb = "exist" if len(set(folders)) > 1 else "exists"
    return f"{listing(folders)}, which {verb} only {where}"


def _shown(path: str) -> str:
    if not path.startswith(ROOT):
        return path
    path = normpath(path[len(ROOT) + 1 :] or ".")
    _, site_packages, inside = path.partition("site-packages")
    if site_packages:
        return site_packages + inside
    return f"<install folder>/{path}".removesuffix("/.")
