"""The methods from which a search for a loader's entries starts.

Calls that load a library come first. For a file that those do not explain, such as a program, the
search starts again from the code that spells its name, and then from code that unpacks resources.
"""

import re
from collections.abc import Iterator
from posixpath import dirname
from typing import Any, NamedTuple

from mac_artifact_check._classfile.reader import Access, MemberRef, Method
from mac_artifact_check._evaluators.jvm.callers import CallGraph, constant
from mac_artifact_check._evaluators.jvm.libraries import javacpp, jogamp
from mac_artifact_check._evaluators.jvm.library_names import library_key, library_words
from mac_artifact_check._evaluators.jvm.models import LOADS, REPLACED
from mac_artifact_check._evaluators.jvm.stand_ins import is_load
from mac_artifact_check._platforms import without_platform

_MOST_STARTS = 6  # for one file, of each kind
_MOST_PARSED = 40  # classes that hold a file's name somewhere in their bytes
_LOOK_UPS = ("getResource", "getResourceAsStream", "getResources", "getSystemResourceAsStream")
_UNPACKING = (b"FileOutputStream", b"createTemp", b"nio/file/Files", b"FileUtils", b"setExecutable")
# Each search reads every class, and these loaders find nothing outside such folders.
_FOLDERS = {javacpp.LOADER: r"macosx-|linux-", jogamp.LOADER: r"natives/"}
_PRESET = re.compile(rb"L[\w/]{1,200}/presets/\w+;")


class Start(NamedTuple):
    owner: str
    methods: list[Method]
    uses_jni: bool = False  # JNA's users mostly call the system's own libraries


def loading_calls(graph: CallGraph) -> Iterator[Start]:
    """Yield each class that calls for a native library to be loaded, or refers to such a call."""
    presets: set[object] = set()
    for name in _may_load(graph):
        data = graph.class_path.class_bytes[name]
        # JavaCPP generates a class for each C++ type, and all of one preset load the same files.
        is_generated = constant(javacpp.LOADER) in data and javacpp.PLATFORM.encode() not in data
        if is_generated and (preset := tuple(_PRESET.findall(data))):
            if preset in presets:
                continue
            presets.add(preset)
        if start := _loading(graph, name):
            yield start


def _may_load(graph: CallGraph) -> list[str]:
    """Return the classes that hold both a loading method's name and its class's."""
    found: list[str] = []
    folders = " ".join(map(dirname, graph.class_path.natives))
    for owner, methods in LOADS.items():
        if owner in _FOLDERS and not re.search(_FOLDERS[owner], folders):
            continue
        # A relocated JNA keeps the end of its name. One search serves both of its classes.
        sign = b"/jna/Native" if "/jna/" in owner else constant(owner)
        callers = {name for method in methods for name in graph.holding(sign, constant(method))}
        found += (name for name in graph.holding(sign) if name in callers and name not in REPLACED)
    return list(dict.fromkeys(found))


def _loading(graph: CallGraph, name: str) -> Start | None:
    def loads(used: Any) -> bool:
        return isinstance(used, MemberRef) and is_load(used, name)

    if not ((methods := graph.methods_using(name, loads)) and (owner := graph.parse(name))):
        return None
    return Start(name, methods, any(c.owner[:5] == "java/" for c in owner.constants if loads(c)))


def spelling(graph: CallGraph, resource: str) -> Iterator[Start]:
    """Yield the methods that hold a file's name, or the start of it, as a string."""
    key, word = library_key(resource), max(library_words(resource)[:2], key=len, default="")
    if len(key) < 2:
        return

    def likeness(used: Any) -> int:
        if not isinstance(used, str) or len(used) > 200 or " " in used:
            return 0
        own = library_key(used)
        return len(own) if key.startswith(own) and len(own) >= min(len(key), 4) else 0

    leaf = resource.rpartition("/")[2]
    word = leaf[leaf.lower().find(word) :][: len(word)]  # in the file's own letter case
    # Class names hold the word too, but go on with `/`, `$` or `;`.
    as_text = re.compile(rb"%s(?![\w-]{0,80}[/$;])" % re.escape(word.encode()))
    data = graph.class_path.class_bytes
    classes = sorted(
        (name for name in graph.holding(word.encode()) if as_text.search(data[name])),
        key=lambda name: (not data.holds(name, b"oad"), not data.holds(name, b"<clinit>")),
    )
    scores = {}
    for name in classes[:_MOST_PARSED]:
        if owner := graph.parse(name):
            scores[name] = max(map(likeness, owner.constants), default=0)
    for name in sorted(filter(scores.get, scores), key=lambda n: -scores[n])[:_MOST_STARTS]:
        yield Start(name, graph.methods_using(name, likeness)[:_MOST_STARTS])


def unpacking(graph: CallGraph, resource: str) -> Iterator[Start]:
    """Yield the classes that look resources up and seem to be about this one, likeliest first."""
    words = {*library_words(resource), *re.findall(r"\w{3,}", without_platform(dirname(resource)))}
    signs = [word.encode() for word in words - {"com", "org", "net", "META", "INF"}]
    scores = {}
    for name in graph.holding(b"getResource"):
        data = graph.class_path.class_bytes[name]
        knows_platform = b"os.name" in data or b"os.arch" in data
        if knows_platform or any(sign in data for sign in _UNPACKING):
            scores[name] = 2 * sum(sign in data for sign in signs) + knows_platform
    for name in sorted(scores, key=lambda name: -scores[name])[:_MOST_STARTS]:
        yield Start(name, graph.methods_using(name, _looks_up))


def _looks_up(used: Any) -> bool:
    return isinstance(used, MemberRef) and used.name in _LOOK_UPS


def is_dead(graph: CallGraph, name: str) -> bool:
    """Whether nothing calls a class, and users cannot or need not call it themselves."""
    outer = name.partition("$")[0]
    owner = graph.parse(outer)
    if owner is None:
        return False
    if owner.access & Access.PUBLIC and not _loads_through_absent_class(graph, dirname(outer)):
        return False
    if any(each.partition("$")[0] != outer for each in graph.mentioning(outer)):
        return False
    return not graph.holding(constant(outer.replace("/", ".")))  # it may be called by name


def _loads_through_absent_class(graph: CallGraph, package: str) -> bool:
    """Whether a class with native methods leaves the loading to a jar that was not given."""

    def is_absent_loader(used: Any) -> bool:
        is_loader = isinstance(used, MemberRef) and used.name.startswith("load")
        return is_loader and not (
            used.owner.startswith("java")
            or is_load(used, "")
            or used.owner in graph.class_path.class_bytes
        )

    classes = graph.class_path.class_bytes
    for name in classes.starting_with(package):
        if classes.holds(name, b"<clinit>") and classes.holds(name, b"load"):
            owner = graph.parse(name)
            is_native = owner and any(m.access & Access.NATIVE for m in owner.methods.values())
            if is_native and graph.methods_using(name, is_absent_loader):
                return True
    return False
