"""mypyc compiles a package into one shared extension, which a stub for each module imports."""

import re
from collections.abc import Iterator, Mapping, Sequence

from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.cpython.extensions import Extension
from mac_artifact_check._loaders.cpython.results import CodeMiss, Missed
from mac_artifact_check._loaders.cpython.sources import module_name
from mac_artifact_check._loaders.tree import Tree

_STUB_IMPORTS = 24
_STUB_BYTES = 1 << 20
# Spelled backwards, so that the search starts with fixed text and is not tried at every byte.
_REVERSED_NAME = re.compile(rb"\0(cypym__[\w.]{1,200}+)(?![\w.])")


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
    return {name[::-1].decode() for name in _REVERSED_NAME.findall(stub[::-1])}


def _may_be_stub(extension: Extension) -> bool:
    image = extension.file.arm64
    if not image or len(image.imports) > _STUB_IMPORTS or extension.file.size > _STUB_BYTES:
        return False
    return any(symbol.name == "_PyImport_ImportModule" for symbol in image.imports)
