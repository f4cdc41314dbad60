"""missing-symbol, for JNA: a direct-mapped method whose function the library does not export."""

from collections.abc import Iterator
from posixpath import basename

from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.exports import Exports
from mac_artifact_check._loaders.jvm.plan import JarPlan
from mac_artifact_check._macos.symbols import exported_by_system
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.jars.faults import jar_fault, java_name
from mac_artifact_check._text import count, listing


def check(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    if not isinstance(inspection.plan, JarPlan):
        return
    exports = Exports()

    def is_found(library: File, symbol: str) -> bool:
        """dlsym also searches the libraries that this one links."""
        linked = inspection.plan.tree.binaries if _links_a_bundled_library(library) else [library]
        return any(exports.find(file, symbol) for file in linked) or bool(
            exported_by_system(symbol)
        )

    for class_name, methods, library, component in inspection.plan.direct_mappings:
        missing = [name for name in methods if library.arm64 and not is_found(library, f"_{name}")]
        if missing:
            words = Explanation(
                f"{basename(library.name)} lacks {count(len(missing), 'function')} "
                f"that JNA binds when {java_name(class_name)} is loaded",
                "Build the Mac library from the same sources as the classes.",
                details=(Detail("lacks", listing(missing)),),
                users_see=f"UnsatisfiedLinkError: Error looking up function '{missing[0]}'",
            )
            yield jar_fault(
                inspection,
                "missing-symbol",
                [library],
                component,
                words,
                cause=class_name,
                doubt=JarDoubt.CLASS_MAY_BE_UNUSED,
                symbols=tuple(f"_{name}" for name in missing),
            )


def _links_a_bundled_library(library: File) -> bool:
    links = library.arm64.links if library.arm64 else ()
    return any(not link.name.startswith(("/usr/lib/", "/System/")) for link in links)
