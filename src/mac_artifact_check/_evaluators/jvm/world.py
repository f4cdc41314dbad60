"""The machine around one run of a loader: its properties, its disk, and what was asked of them."""

from posixpath import basename, dirname, normpath
from typing import NamedTuple

from mac_artifact_check._evaluators.jvm.bounds import FILES, ExhaustedError
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.hosts import HOME, TEMPORARY, JvmHost
from mac_artifact_check._evaluators.jvm.values import (
    HOLE,
    UNKNOWN,
    Instance,
    ThrownError,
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
        self.extracted: dict[str, str] = {}  # the native resource in each file written
        self.loaded: list[str] = []  # resources that the host accepted, in order
        self.refused: list[str] = []  # resources given to a host that cannot load them
        self.bindings: list[Binding] = []
        self.asked_by_jna: set[str] = set()  # of the requests
        self.loads_unseen = False  # something was loaded that cannot be traced to a resource
        self.writes_unseen = False  # files may have been extracted that are not in `extracted`
        self.lost_platform = False  # os.name or os.arch went into a call that has no model
        self._disk = {"/", TEMPORARY, HOME}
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
        return name in self.class_path.resources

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

    def create(self, path: str) -> None:
        path = normpath(path)
        while path and path not in self._disk:
            self._disk.add(path)
            path = dirname(path) if len(path) < 256 else ""

    def exists(self, path: str) -> Value:
        return normpath(path) in self._disk or (UNKNOWN if HOLE in path else False)

    def random_name(self) -> str:
        self._temporaries += 1
        return f"{self._temporaries:06}"

    def load(self, path: str) -> str | None:
        """System.load: the resource that it loads, if that can be told."""
        resource = self.extracted.get(normpath(path))
        if resource is None:
            if self.exists(path) is False and not self._opened:
                raise ThrownError(LINK_ERROR)
            resource, self.writes_unseen = self._opened, True
        if resource is None:
            self.loads_unseen = True
        elif self.host.can_load(self.class_path.natives[resource]):
            self.loaded.append(resource)
            # A lock file that was written at about the same time does not hold it after all.
            self.extracted = {
                p: r for p, r in self.extracted.items() if r != resource or p == normpath(path)
            }
        else:
            self.refused.append(resource)
            raise ThrownError(LINK_ERROR)
        return resource

    def load_library(self, name: str) -> None:
        """System.loadLibrary: a clean machine has only what the loader has extracted."""
        leaf = self.host.library_name(name)
        path = next((path for path in self.extracted if basename(path) == leaf), None)
        if path is None:
            raise ThrownError(Instance(LINK_ERROR, concat(["no ", name, " in java.library.path"])))
        self.load(path)
