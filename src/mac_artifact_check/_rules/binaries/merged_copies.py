"""duplicate-runtime, for protobuf and abseil: dyld merges part of two packages' private copies.

What C++ defines in a header becomes a weak definition, and every file in a process gets the first
one that was loaded. Two copies of these libraries then share some of their state, but not all.
"""

from collections.abc import Iterator
from contextlib import suppress

from mac_artifact_check._doubts.binaries import BinaryDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.trie import Trie
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._text import count

_NAMESPACES = {"protobuf": b"6google8protobuf", "abseil": b"4absl"}  # as C++ mangles them
# Functions and variables, the static variables inside functions, and the guards of those.
_KINDS = (b"__ZN", b"__ZNK", b"__ZZN", b"__ZZNK", b"__ZGVN", b"__ZGVZN")


def merged_copies(inspection: Inspection, rule: str) -> Iterator[Fault[Explanation]]:
    tree, loads = inspection.plan.tree, inspection.prediction.loads
    # A package that links another's library is built against that copy, and shares it on purpose.
    linked = {path for load in loads for path in load.images}
    others = [file for file in tree.binaries if file.arm64 and not tree.owns(file)]
    if not others:
        return
    own = {
        path: file
        for load in loads
        if load.entry.role is not Role.EXECUTABLE
        for path, file in load.images.items()
        if tree.owns(file)
    }
    for library, namespace in _NAMESPACES.items():
        ours = {name: file for file in own.values() for name in _weak(file, namespace)}
        theirs = [(other, _weak(other, namespace)) for other in others] if ours else []
        if any(other.path in linked and names for other, names in theirs):
            continue
        shared = [(other, sorted(names & ours.keys())) for other, names in theirs]
        other, names = max(shared, key=lambda each: len(each[1]), default=(None, []))
        if other and names:
            paths = list(dict.fromkeys(ours[name].name for name in names))
            words = _explain(library, paths[0], other, len(names))
            fields = {"doubts": (BinaryDoubt.TWO_RUNTIMES,), "symbols": tuple(names)}
            yield inspection.package_fault(rule, (library,), words, paths, "", **fields)


def _weak(file: File, namespace: bytes) -> set[str]:
    with suppress(MalformedError):
        trie = Trie(file.arm64.export_trie if file.arm64 else b"")
        return set(trie.weak_definitions(tuple(kind + namespace for kind in _KINDS)))
    return set()


def _explain(library: str, own: str, other: File, number: int) -> Explanation:
    return Explanation(
        f"{own} and {other.name} each hold a copy of {library}, and macOS mixes the two by "
        f"sharing {count(number, 'symbol')} between them",
        f"Hide your copy of {library}: export only the symbols that Python or your users need.",
        users_get="a hang or a crash once both are loaded, which may depend on the order",
        prevention="To prevent it, link with `-Wl,-exported_symbols_list,FILE`, or compile "
        "everything with `-fvisibility=hidden -fvisibility-inlines-hidden`.",
    )
