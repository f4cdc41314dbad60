"""What Node, or a script that it runs, opens in an installed npm package."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import basename

from mac_artifact_check._formats.metadata import table
from mac_artifact_check._formats.npm import name_in, named_claims, read_manifest
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.hosts import is_interpreter_symbol
from mac_artifact_check._loaders.plan import EntryPoint, Role, Usage
from mac_artifact_check._loaders.shipped import ShippedPlan
from mac_artifact_check._platforms import names_arm64, names_mac, names_other_platform

_INSTALL_HOOKS = ("preinstall", "install", "postinstall")
_MAX_SCRIPT_BYTES = 8 << 20
_EXACT_VERSION = re.compile(r"\d+\.\d+\.\d+(?:-[\w.-]+)?")


class NodePlan(ShippedPlan):
    host = "Node"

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
        self.not_checked += self._gaps()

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

    def _gaps(self) -> Iterator[str]:
        optional = table(self.manifest.get("optionalDependencies"))
        usable = [name for name in optional if names_mac(name) and not names_other_platform(name)]
        if absent := [name for name in usable if name not in self._given]:
            yield f"The code in {', '.join(absent)}, which it installs on a Mac: check that too."
        if self.install_script and not self.has_mac_code:
            yield "Whatever its install script builds or downloads."
        elif not self.has_mac_code and any(map(self.is_module, self.package.files.values())):
            yield "What it does on Apple Silicon, for which it holds no addon."

    def is_module(self, file: File) -> bool:
        return file.path.endswith(".node")

    def stray_usage(self, entry: EntryPoint) -> Usage:
        file, usage = entry.file, super().stray_usage(entry)
        if entry.role is not Role.MODULE:
            return usage
        if usage is Usage.FOREIGN and file.macho and not file.arm64:
            # An Intel prebuild with no counterpart: the package may build one, or do without.
            return Usage.FOREIGN if self._has_arm64_addon else Usage.OPTIONAL
        rebuilt = self.install_script and file.name.startswith("build/")
        return min(usage, Usage.OPTIONAL) if rebuilt else usage

    @cached_property
    def _has_arm64_addon(self) -> bool:
        addons = filter(self.is_module, self.package.files.values())
        return any(f.arm64 or (names_mac(f.name) and names_arm64(f.name)) for f in addons)

    def host_exports(self, symbol: str) -> bool:
        return is_interpreter_symbol(symbol)

    def absent_providers(self, clues: Sequence[str]) -> tuple[str, ...]:
        """Dependencies that an rpath or a link names as a folder."""
        folders = {folder for clue in clues for folder in clue.split("/")}
        names = (requirement.name for requirement in self.package.claims.requirements)
        return tuple(n for n in names if n not in self._given and basename(n) in folders)

    def made_at_install(self, link: str) -> str:
        if not self.install_script or link.startswith("/"):
            return ""
        if self._says(self.package, (".js", ".cjs", ".mjs", ".json", ".sh"), basename(link)):
            return "its install script may make it, but pnpm, Bun and --ignore-scripts run none"
        return ""

    def made_executable(self, file: File) -> str:
        return "JavaScript that comes with it calls chmod" if self._calls_chmod else ""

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
