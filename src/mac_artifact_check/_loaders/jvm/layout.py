"""Where native files lie once a loader has extracted them, and which are loaded first."""

from collections.abc import Sequence
from posixpath import basename, dirname, relpath

from mac_artifact_check._evaluators.jvm.classpath import ClassPath, resource_name
from mac_artifact_check._evaluators.jvm.library_names import has_arm64
from mac_artifact_check._formats.jar import is_native
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.jvm.lookups import LoaderLookups
from mac_artifact_check._loaders.tree import Tree


class Layout:
    """Where extraction was not followed, files are taken to keep the folders of the jar."""

    def __init__(self, class_path: ClassPath, loaders: Sequence[LoaderLookups]) -> None:
        self._class_path = class_path
        self._paths: dict[str, str] = {}  # by resource
        self._orders: dict[str, tuple[str, ...]] = {}  # by resource: what its entry loads, in order
        self._placed: dict[int, File] = {}  # by the id of the file as the jar has it
        for lookups in loaders:
            traces = list(dict.fromkeys(each.here for each in lookups.picked.values()))
            if lookups.misses or any(trace.writes_unseen for trace in traces):
                continue
            for trace in traces:
                self._orders |= dict.fromkeys(trace.loaded, tuple(trace.loaded))
                for path, resource in sorted(trace.extracted.items(), key=_is_renamed):
                    # Two loaders' random names may be alike here, though they never really are.
                    if path.removeprefix("/") not in self._paths.values():
                        self._paths.setdefault(resource, path.removeprefix("/"))
        self._loaded = {
            name
            for lookups in loaders
            for each in lookups.picked.values()
            for name in each.here.loaded
        }
        self._aliases = [
            File(path, path, path, 0, symlink=relpath(f"/{resource}", f"/{dirname(path)}"))
            for lookups in loaders
            for each in lookups.picked.values()
            for path, resource in each.here.aliases.items()
        ]
        self._arm64 = {name: file for name, file in class_path.natives.items() if has_arm64(file)}
        images = [file.arm64 for file in self._arm64.values() if file.arm64]
        self._linked = {basename(link.name) for image in images for link in image.links}
        self._by_install_name: dict[str | None, list[str]] = {}
        for name, image in zip(self._arm64, images, strict=True):
            self._by_install_name.setdefault(image.install_name, []).append(name)

    def place(self, file: File) -> File:
        if id(file) not in self._placed:
            name = resource_name(file)
            is_visible = self._class_path.natives.get(name) is file
            path = self._paths.get(name, name) if is_visible else file.path
            self._placed[id(file)] = file._replace(path=path)
        return self._placed[id(file)]

    def tree(self, package: Package) -> Tree:
        own = [self.place(f) for f in package.files.values() if is_native(f) or f.symlink]
        return Tree(own, [*map(self.place, self._arm64.values()), *self._aliases])

    def is_linked(self, file: File) -> bool:
        install_name = file.arm64.install_name if file.arm64 else None
        return bool({basename(file.path), basename(install_name or file.path)} & self._linked)

    def loaded_before(self, install_name: str, entry: File) -> File | None:
        """A library with this install name, unless it is known not to be loaded by then."""
        own = resource_name(entry._replace(path=entry.name))
        order = self._orders.get(own)
        candidates = self._by_install_name.get(install_name, [])
        for name in sorted(candidates, key=lambda name: dirname(name) != dirname(own)):
            is_too_late = order and (name in order[order.index(own) :] or name not in self._loaded)
            if name != own and not is_too_late:
                return self.place(self._arm64[name])
        return None


def _is_renamed(extraction: tuple[str, str]) -> bool:
    return basename(extraction[0]) != basename(extraction[1])
