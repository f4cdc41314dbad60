"""The one way in to this package for the rules: everything known of a package's signed code."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from mac_artifact_check._codesign.identity import DEVELOPER_IDS, SignerKind
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.apps.bundle import find_apps
from mac_artifact_check._loaders.apps.downloads import Gatekeeper, SignedItem
from mac_artifact_check._loaders.apps.launch import Launch
from mac_artifact_check._loaders.apps.launchers import (
    LauncherFlaw,
    app_flaws,
    installer_flaws,
    packing_flaws,
)
from mac_artifact_check._loaders.apps.layout import PACKED, FolderTree, ancestors
from mac_artifact_check._loaders.apps.notary import NotaryResult, ask_notary
from mac_artifact_check._loaders.apps.places import Arrival, arrivals, holder, outermost
from mac_artifact_check._loaders.apps.restrictions import Blocked
from mac_artifact_check._loaders.apps.signatures import Signatures
from mac_artifact_check._loaders.apps.tickets import Staple
from mac_artifact_check._loaders.apps.toolchain import Toolchain, toolchain_of
from mac_artifact_check._loaders.dyld import Load
from mac_artifact_check._loaders.shipped import is_sample
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._settings import Settings


class SignedCode:
    """Each answer is worked out when it is first asked for."""

    def __init__(self, package: Package, programs: Sequence[File], settings: Settings) -> None:
        """`programs` are those that users start by themselves."""
        self._package, self._programs, self._settings = package, programs, settings
        self._layout, self._signatures = FolderTree(package), Signatures(package, settings.limits)
        self._apps = [app for app in find_apps(package, self._layout) if not is_sample(app.root)]
        self._outer = outermost(self._apps)
        self._arrivals = arrivals(self._outer.values(), package)
        self._toolchain = cache(lambda root: toolchain_of(self._outer[root], package))

    @cached_property
    def downloads(self) -> list[SignedItem]:
        """What Gatekeeper is shown: disk images, installers, outermost apps and loose programs."""
        gatekeeper = Gatekeeper(self._package, self._signatures)
        apps = [
            gatekeeper.app(app, self._layout, self._arrivals[root])
            for root, app in self._outer.items()
        ]
        loose = [file for file in self._programs if not holder(file.path, self._outer)]
        return [*gatekeeper.envelopes(), *apps, *map(gatekeeper.program, loose)]

    def launcher_flaws(self) -> Iterator[tuple[LauncherFlaw, bool]]:
        """Yield each flaw, and whether it is in something that users open themselves."""
        for app in self._apps:
            is_opened = self._arrivals.get(app.root, Arrival.BURIED) is not Arrival.BURIED
            yield from ((flaw, is_opened) for flaw in app_flaws(app))
        yield from ((flaw, True) for flaw in packing_flaws(self._package, self._layout))
        yield from ((flaw, True) for flaw in installer_flaws(self._package))

    def blocked(self, load: Load) -> Iterator[Blocked]:
        """Yield what the signature of the load's program forbids it."""
        program = load.entry.file
        if signature := self._signatures.native(program):
            app = holder(program.path, self._outer)
            is_main = app is not None and app.executable is program
            plug_ins = self._plug_ins[app.root] if app and is_main else ()
            launch = Launch(load, signature, self._package, self._signatures)
            yield from launch.blocked(is_main=is_main, plug_ins=plug_ins)

    @cached_property
    def notary(self) -> NotaryResult:
        """The notary's review of what is likely to be sent to it, and has no ticket yet."""
        paths = set(self._package.files)
        if self._settings.signing != "notarized":
            bundled = (each for each in self.downloads if each.kind != "program")
            paths = self._paths_in(each for each in bundled if each.signer.kind in DEVELOPER_IDS)
        stapled = (Staple.MATCHES, Staple.UNREADABLE)
        paths -= self._paths_in(each for each in self.downloads if each.staple in stapled)
        files = [self._package.files[path] for path in sorted(paths)]
        return ask_notary(files, self._package, self._signatures, self._settings.limits)

    def gaps(self) -> Iterator[Gap]:
        """Yield what could not be read of the downloads' signatures."""
        downloads, whole = self.downloads, self._package.origin.name
        unread = {
            Unchecked.SEALED_FILES: [path for each in downloads for path in each.unverified],
            Unchecked.INFO_PLIST: [app.root for app in self._apps if app.info is None],
            Unchecked.CERTIFICATE: [
                each.path or whole for each in downloads if each.signer.kind is SignerKind.UNKNOWN
            ],
            Unchecked.TICKET: [e.path or whole for e in downloads if e.staple is Staple.UNREADABLE],
            Unchecked.NOTARY_ARCHIVES: self.notary.unopened,
        }
        yield from (Gap(kind, tuple(names)) for kind, names in unread.items() if names)

    def toolchain(self, path: str) -> Toolchain:
        """Return what packaged the app that is, or holds, this path."""
        app = holder(path, self._outer)
        return self._toolchain(app.root) if app else Toolchain.PLAIN

    def _paths_in(self, downloads: Iterable[SignedItem]) -> set[str]:
        if not (roots := {each.path for each in downloads}):
            return set()
        roots |= {f"{root}{PACKED}" for root in roots}
        return {path for path in self._package.files if not roots.isdisjoint(ancestors(path))}

    @cached_property
    def _plug_ins(self) -> dict[str, list[File]]:
        found = defaultdict(list)
        for path, file in self._package.files.items():
            is_library = file.arm64 and file.arm64.file_type in (FileType.DYLIB, FileType.BUNDLE)
            is_plug_in = path.endswith(".node") or "/Contents/PlugIns/" in path
            if is_library and is_plug_in and (app := holder(path, self._outer)):
                found[app.root].append(file)
        return found
