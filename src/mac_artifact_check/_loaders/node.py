"""What Node, or a script that it runs, opens in an installed npm package."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import basename, normpath

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.binaries import PackingDoubt
from mac_artifact_check._doubts.files import MaybeUnused
from mac_artifact_check._doubts.links import LinkDoubt
from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._formats.metadata import table
from mac_artifact_check._formats.npm import name_in, named_claims, read_manifest
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.hosts import is_interpreter_symbol
from mac_artifact_check._loaders.plan import (
    Absence,
    Absent,
    EntryPoint,
    Opening,
    Role,
    Suppliers,
    Usage,
    usage_of,
)
from mac_artifact_check._loaders.shipped import ShippedPlan
from mac_artifact_check._platforms import names_arm64, names_mac, names_other_platform

_INSTALL_HOOKS = ("preinstall", "install", "postinstall")
_MAX_SCRIPT_BYTES = 8 << 20
_EXACT_VERSION = re.compile(r"\d+\.\d+\.\d+(?:-[\w.-]+)?")
_PREBUILD = re.compile(r"prebuilds/[^/]+/[^/]+\.node")
_PICKED = re.compile(r"prebuilds/darwin-(?:[^/]+\+)?arm64[+/]|build/(?:Release|Debug)/[^/]+\.node$")


class NodePlan(ShippedPlan):
    def __init__(self, package: Package, companions: Sequence[Package]) -> None:
        self.manifest = read_manifest(package)
        manifests = {c: read_manifest(c) for c in companions if c.files}
        self._given = {name_in(manifest) for manifest in manifests.values()}
        pins = {name_in(m): table(m.get("optionalDependencies")) for m in manifests.values()}
        if not package.claims.bad_tag and (reason := self._why_passed_over(package, pins)):
            package = replace(package, claims=package.claims._replace(bad_tag=reason))
        scripts = table(self.manifest.get("scripts"))
        self.install_script = " ".join(filter(None, map(scripts.get, _INSTALL_HOOKS)))
        if any(file.name == "binding.gyp" for file in package.files.values()):
            self.install_script = self.install_script or "node-gyp rebuild"
        super().__init__(package, list(manifests))
        self.gaps += self._gaps()
        self.absences += self._absences()

    def _why_passed_over(self, package: Package, pins: dict[str, dict[str, str]]) -> str:
        """npm skips, without a word, a platform's package that its parent misnames."""
        name, claims = name_in(self.manifest), package.claims
        for parent, pinned in pins.items() if claims.arm64 else ():
            family = [each for each in pinned if named_claims(each).project == claims.project]
            for_mac = [each for each in family if named_claims(each).arm64]
            wanted = pinned.get(name, claims.version)
            if wanted != claims.version and _EXACT_VERSION.fullmatch(wanted):
                if name not in self._given:
                    return f"{parent} asks for version {wanted} of it, not {claims.version}"
            elif len(family) > 1 and name not in family and not self._given.intersection(for_mac):
                return f"{parent} does not list {name} in its optionalDependencies"
        return ""

    def _gaps(self) -> Iterator[Gap]:
        optional = table(self.manifest.get("optionalDependencies"))
        usable = [name for name in optional if names_mac(name) and not names_other_platform(name)]
        if absent := tuple(name for name in usable if name not in self._given):
            yield Gap(Unchecked.PLATFORM_PACKAGE, packages=absent)
        if self.install_script and not self.has_mac_code:
            yield Gap(Unchecked.INSTALL_SCRIPT)
        elif not self.has_mac_code and any(map(self.is_module, self.package.files.values())):
            yield Gap(Unchecked.NO_ADDON)

    def _absences(self) -> Iterator[Absence]:
        files = self.package.files.values()
        main = normpath(table(self.manifest).get("main", ""))
        needs_main = self.package.claims.arm64 and main.endswith(".node")
        if needs_main and not self.install_script and all(file.name != main for file in files):
            yield Absence(Absent.MAIN_ADDON, main)

        built = tuple(file.name for file in files if file.arm64 and _PREBUILD.fullmatch(file.name))
        picks_prebuild = "node-gyp-build" in table(self.manifest.get("dependencies"))
        if picks_prebuild and built and not any(_PICKED.match(file.name) for file in files):
            doubts = (ReleaseDoubt.MAY_COMPILE,) if self.install_script else ()
            yield Absence(Absent.PREBUILD, built[0], built, doubts)

        for_mac = list(filter(names_mac, table(self.manifest.get("optionalDependencies"))))
        if for_mac and not self.has_mac_code and all(map(names_other_platform, for_mac)):
            yield Absence(Absent.PLATFORM_PACKAGE, for_mac[0], (), (ReleaseDoubt.MAY_DO_WITHOUT,))

    def is_module(self, file: File) -> bool:
        return file.path.endswith(".node")

    def stray_opening(self, entry: EntryPoint) -> Opening:
        file, opening = entry.file, super().stray_opening(entry)
        if entry.role is not Role.MODULE:
            return opening
        if usage_of(opening) is Usage.FOREIGN:
            is_only_prebuild = file.macho and not file.arm64 and not self._has_arm64_addon
            return MaybeUnused.INTEL_PREBUILD if is_only_prebuild else opening
        rebuilt = self.install_script and file.name.startswith("build/")
        return MaybeUnused.REBUILT if rebuilt else opening

    @cached_property
    def _has_arm64_addon(self) -> bool:
        addons = filter(self.is_module, self.package.files.values())
        return any(f.arm64 or (names_mac(f.name) and names_arm64(f.name)) for f in addons)

    def host_exports(self, symbol: str) -> bool:
        return is_interpreter_symbol(symbol)

    def link_suppliers(self, link: str, importer: File) -> Suppliers | None:
        """The dependencies that the link, or an rpath that it searches, names as a folder."""
        searched = importer.image.rpaths if importer.image and link.startswith("@rpath/") else ()
        folders = {
            part for path in (link, *searched) if path[:1] == "@" for part in path.split("/")
        }
        required = (requirement.name for requirement in self.package.claims.requirements)
        names = tuple(n for n in required if n not in self._given and basename(n) in folders)
        return Suppliers(LinkDoubt.NOT_GIVEN, names) if names else None

    def made_at_install(self, link: str) -> bool:
        if not self.install_script or link.startswith("/"):
            return False
        return self._says(self.package, (".js", ".cjs", ".mjs", ".json", ".sh"), basename(link))

    def exec_bit_doubt(self, file: File) -> Doubt | None:
        return PackingDoubt.CALLS_CHMOD if self._calls_chmod else None

    @cached_property
    def _calls_chmod(self) -> bool:
        name = name_in(self.manifest)
        users = [c for c in self.companions if any(r.name == name for r in c.claims.requirements)]
        return "chmod" in self.install_script or any(
            self._says(each, (".js", ".cjs", ".mjs", ".sh"), "chmod")
            for each in (self.package, *users)
        )

    @staticmethod
    def _says(package: Package, suffixes: tuple[str, ...], word: str) -> bool:
        return any(
            word.encode(errors="replace") in package.read(file.path)
            for file in package.files.values()
            if file.path.endswith(suffixes) and file.size <= _MAX_SCRIPT_BYTES
        )
