from collections.abc import Iterator
from posixpath import basename

from mac_artifact_check._doubts.binaries import BinaryDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.exports import Exports
from mac_artifact_check._loaders.plan import Role
from mac_artifact_check._rules.binaries.merged_copies import merged_copies
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule

_LLVM_OPENMP_SYMBOL = "___kmpc_fork_call"


def _is_runtime(file: File) -> bool:
    if not file.arm64 or "omp" not in basename(file.path).lower():
        return False
    return Exports().find(file, _LLVM_OPENMP_SYMBOL) is not None


def _shared_name(inspection: Inspection, own: File) -> str | None:
    """A link to an @rpath install name takes the copy that is loaded; a link by path does not."""
    links = {
        link.name
        for load in inspection.prediction.loads_of(own)
        for path, providers in load.providers.items()
        if (image := load.images[path].image)
        for link, provider in zip(image.links, providers, strict=True)
        if provider is own
    }
    name = own.image and own.image.install_name
    return name if name and links == {name} and name.startswith("@rpath/") else None


def _check(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    yield from _second_openmp(inspection)
    yield from merged_copies(inspection, RULE.id)


def _second_openmp(inspection: Inspection) -> Iterator[Fault[Explanation]]:
    tree = inspection.plan.tree
    runtimes = [file for file in tree.binaries if _is_runtime(file)]
    linked = {
        file.path
        for file in runtimes
        for load in inspection.prediction.loads_of(file)
        if load.entry.file is not file and load.entry.role is not Role.EXECUTABLE
    }
    if not (own := next((f for f in runtimes if f.path in linked and tree.owns(f)), None)):
        return
    shared = _shared_name(inspection, own)
    others = [
        file
        for file in runtimes
        if file is not own
        and (file.path in linked or not tree.owns(file))
        and not (shared and file.image and file.image.install_name == shared)
    ]
    if others:
        words = Explanation(
            f"{own.name} and {others[0].name} are two copies of OpenMP, and both would be loaded "
            "into one process",
            f"Link {others[0].name} and remove your copy, or build without OpenMP.",
            users_see="OMP: Error #15, a hang or a crash, once both are used",
            prevention="To prevent it, run `delocate-wheel --exclude libomp`.",
        )
        doubts = (BinaryDoubt.TWO_RUNTIMES,)
        yield inspection.package_fault(RULE.id, (), words, [own.name], doubts=doubts)


RULE = Rule(
    "duplicate-runtime",
    summary="Two copies of OpenMP, protobuf or abseil would be loaded into one process.",
    cause="Two packages each bring their own copy. A second OpenMP ends the process with `OMP: "
    "Error #15`, or hangs. Two copies of protobuf or abseil end up sharing part of their state, "
    "and crash.",
    severity="A warning, since some pairs work together. Add the other package to the check with "
    "`--with`, or the second copy is not seen.",
    remedy="Link the OpenMP that the other package ships. Hide the symbols of your copy of "
    "protobuf or abseil.",
    check=_check,
)
