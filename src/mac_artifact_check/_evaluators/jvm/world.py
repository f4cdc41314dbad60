"""The machine around one run of a loader: its properties, its disk, and what was asked of them."""

from posixpath import basename, dirname, normpath
from typing import NamedTuple

from mac_artifact_check._evaluators.jvm.bounds import FILES, ExhaustedError
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.hosts import HOME, JAR, TEMPORARY, JvmHost
from mac_artifact_check._evaluators.jvm.values import (
    HOLE,
    UNKNOWN,
    Instance,
    ThrownError,
    UndecidedError,
    Value,
    concat,
)

LINK_ERROR = "java/lang/UnsatisfiedLinkError"


class Binding(NamedTuple):
    """A class whose native methods JNA looks up in a library, by their plain names."""

    class_name: str
    resource: str


class World:
    def __init__(self, class_path: ClassPath, host: JvmHost) -> None:
        self.class_path, self.host = class_path, host
        self.properties: dict[str, Value] = dict(host.properties)
        self.properties_read: set[str] = set()
        self.requests: dict[str, None] = {}  # resource names in order, with holes or without
        self.listed: dict[str, None] = {}  # folders of the jar that were taken whole
        self.aliases: dict[str, str] = {}  # by second name in the jar's folders: the resource
        self.extracted: dict[str, str] = {}  # the native resource in each file written
        self.loaded: list[str] = []  # resources that the host accepted, in order
        self.refused: list[str] = []  # resources given to a host that cannot load them
        self.bindings: list[Binding] = []
        self.asked_by_jna: set[str] = set()  # of the requests
        self.loads_unseen = False  # something was loaded that cannot be traced to a resource
        self.writes_unseen = False  # files may have been extracted that are not in `extracted`
        self.lost_platform = False  # os.name or os.arch went into a call that has no model
        self._disk = dict.fromkeys(("/", TEMPORARY, HOME), True)  # by path: whether it is a folder
        self._disk |= dict.fromkeys((JAR, "/dev/null", "/dev/random", "/dev/urandom"), False)
        self._opened: str | None = None  # the last native resource
        self._unwritten = False  # it has not been written anywhere yet
        self._unfilled: str | None = None  # a file opened for writing before its resource was
        self._temporaries = 0

    def request(self, name: str) -> Value:
        """Whether the class path has this resource."""
        self.requests[name] = None
        if len(self.requests) > FILES:
            raise ExhaustedError
        if HOLE in name:
            self.writes_unseen = True
            return UNKNOWN
        if name in self.class_path.natives:
            self._opened = name
        elif name.rstrip("/") in self.class_path.folders:
            self.writes_unseen = True
            return True
        elif name.endswith("/"):
            self.listed[name.rstrip("/")] = None
        return name in self.class_path.resources

    def natives_in(self, folder: str) -> list[str]:
        """Return the native files below a folder of the jar, for a loader that lists it."""
        if HOLE in folder:
            self.request(f"{folder}/{HOLE}")
            raise UndecidedError
        self.listed[folder] = None
        prefix = f"{folder}/" if folder else ""
        return [name for name in self.class_path.natives if name.startswith(prefix)][:FILES]

    def take_listed(self, name: str) -> None:
        """Open a listed file. Another platform's is no request: it only came with the rest."""
        if name not in self.class_path.natives or self.host.can_load(self.class_path.natives[name]):
            self.request(name)
        self.open(name)

    def open(self, name: str) -> None:
        if name in self.class_path.natives:
            self._opened, self._unwritten = name, True
            if self._unfilled:
                self.write(self._unfilled)

    def write(self, path: str, resource: str | None = None) -> None:
        """Bytes are not followed: a file is taken to hold the resource opened at that time."""
        if len(self.extracted) > FILES:
            raise ExhaustedError
        self.create(path)
        if resource is None and (self._unwritten or basename(path) == basename(self._opened or "")):
            resource = self._opened
        self._unfilled = None if resource else path
        if resource in self.class_path.natives:
            self.extracted[normpath(path)], self._unwritten = str(resource), False
            self.writes_unseen |= HOLE in path

    def move(self, source: str, target: str) -> None:
        self.create(target)
        if resource := self.extracted.pop(normpath(source), None):
            self.write(target, resource)

    def create(self, path: str, *, is_folder: bool = False) -> None:
        path = normpath(path)
        self._disk[path] = is_folder
        while (path := dirname(path) if len(path) < 256 else "") and path not in self._disk:
            self._disk[path] = True

    def delete(self, path: str) -> None:
        """Remove a file. What it held is remembered, since loaders delete what they have loaded."""
        if self._disk.get(normpath(path)) is False and normpath(path) not in self.extracted:
            del self._disk[normpath(path)]

    def exists(self, path: str, *, as_folder: bool | None = None) -> Value:
        if (is_folder := self._disk.get(normpath(path))) is None:
            return UNKNOWN if HOLE in path else False
        return as_folder in (None, is_folder)

    def below(self, folder: str) -> list[str]:
        """Return the paths on the disk that lie inside a folder, at any depth."""
        return [path for path in self._disk if path.startswith(f"{normpath(folder)}/")]

    def random_name(self) -> str:
        self._temporaries += 1
        return f"{self._temporaries:06}"

    def load(self, path: str) -> str | None:
        """System.load: the resource that it loads, if that can be told."""
        resource = self.extracted.get(normpath(path)) or self._presumed_at(path)
        if resource is None:
            self.loads_unseen = True
        elif self.host.can_load(self.class_path.natives[resource]):
            self.loaded.append(resource)
            # A lock file that was written at about the same time does not hold it after all.
            self.extracted = {
                p: r for p, r in self.extracted.items() if r != resource or p == normpath(path)
            }
        else:
            self.requests[resource] = None
            self.refused.append(resource)
            raise ThrownError(LINK_ERROR)
        return resource

    def _presumed_at(self, path: str) -> str | None:
        """Return the resource that is likely in a file whose writing was not followed."""
        waiting = None if self._opened in (*self.loaded, *self.refused) else self._opened
        is_on_its_way = waiting and waiting not in self.extracted.values()
        if self.exists(path) is False and not (self.writes_unseen or is_on_its_way):
            raise ThrownError(Instance(LINK_ERROR, concat(["Can't load library: ", path])))
        self.writes_unseen = True
        return waiting

    def open_library(self, name: str) -> str | None:
        """dlopen: load what was extracted. Any other name may be one of the system's libraries."""
        leaves = (name, self.host.library_name(name))
        path = next((p for p in self.extracted if p == name or basename(p) in leaves), None)
        return self.load(path) if path else None

    def load_library(self, name: str) -> None:
        """System.loadLibrary: a clean machine has only what the loader has extracted."""
        leaf = self.host.library_name(name)
        path = next((path for path in self.extracted if basename(path) == leaf), None)
        if path is None:
            raise ThrownError(Instance(LINK_ERROR, concat(["no ", name, " in java.library.path"])))
        self.load(path)
