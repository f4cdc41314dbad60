"""mypyc compiles a package into one shared extension, which a stub for each module imports."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.cpython.extensions import Extension
from mac_artifact_check._loaders.cpython.results import CodeMiss, Missed
from mac_artifact_check._loaders.cpython.sources import module_name
from mac_artifact_check._loaders.tree import Tree

_STUB_IMPORTS = 24
_STUB_BYTES = 1 << 20
_NAME_END = re.compile(rb"__mypyc(?=\0)")
_NAME = re.compile(rb"(?<![\w.])[\w.]{8,200}\Z")


def missing_shared_modules(
    wheel: Package, tree: Tree, modules: Mapping[str, Sequence[Extension]]
) -> Iterator[CodeMiss]:
    """Yields each shared extension that a stub imports and that no installed file provides."""
    present = {module_name(file.name) for file in tree.binaries}
    for stub in (each for builds in modules.values() for each in builds if _may_be_stub(each)):
        for name in _shared_modules(wheel.read(stub.file.path)):
            # The byte before the name may be machine code that reads as a letter.
            if not {name, name[1:]} & present:
                present.add(name)
                where = (stub.file.name, 0, stub.module)
                yield CodeMiss(Missed.MODULE, name, *where, exception="ModuleNotFoundError")


def _shared_modules(stub: bytes) -> set[str]:
    """The suffix is sought first: trying the whole name at every byte of a stub is slow."""
    ends = (match.end() for match in islice(_NAME_END.finditer(stub), _STUB_IMPORTS))
    names = (_NAME.search(stub, max(end - 200, 0), end) for end in ends)
    return {name[0].decode() for name in names if name}


def _may_be_stub(extension: Extension) -> bool:
    image = extension.file.arm64
    if not image or len(image.imports) > _STUB_IMPORTS or extension.file.size > _STUB_BYTES:
        return False
    return any(symbol.name == "_PyImport_ImportModule" for symbol in image.imports)
