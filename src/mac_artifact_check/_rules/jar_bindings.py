"""missing-symbol, for JNA: a direct-mapped method whose function the library does not export."""

from collections.abc import Iterator
from posixpath import basename

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.jvm.plan import JarPlan
from mac_artifact_check._loaders.symbols import Exports
from mac_artifact_check._macos.symbols import exported_by_system
from mac_artifact_check._model import Finding
from mac_artifact_check._rules.jar_wording import jar_finding, java_name
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._rules.wording import listing
from mac_artifact_check._text import count


def check(subject: Subject) -> Iterator[Finding]:
    if not isinstance(subject.plan, JarPlan):
        return
    exports = Exports()

    def is_found(library: File, symbol: str) -> bool:
        """dlsym also searches the libraries that this one links."""
        linked = subject.plan.tree.binaries if _links_a_bundled_library(library) else [library]
        return any(exports.find(file, symbol) for file in linked) or bool(
            exported_by_system(symbol)
        )

    for class_name, methods, library, component in subject.plan.direct_mappings:
        missing = [name for name in methods if library.arm64 and not is_found(library, f"_{name}")]
        if missing:
            yield jar_finding(
                subject,
                "missing-symbol",
                [library],
                component,
                cause=class_name,
                doubt="it fails only once the class is used",
                message=f"{basename(library.name)} lacks {count(len(missing), 'function')} "
                f"that JNA binds when {java_name(class_name)} is loaded",
                symbols=tuple(f"_{name}" for name in missing),
                details={
                    "lacks": listing(missing),
                    "users see": f"UnsatisfiedLinkError: Error looking up function '{missing[0]}'",
                },
                advice="Build the Mac library from the same sources as the classes.",
            )


def _links_a_bundled_library(library: File) -> bool:
    links = library.arm64.links if library.arm64 else ()
    return any(not link.name.startswith(("/usr/lib/", "/System/")) for link in links)
