"""Turns each broken link into a fault, with the doubts about whether it stops the package."""

from collections.abc import Iterator
from posixpath import basename

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.files import Unneeded
from mac_artifact_check._doubts.links import LinkDoubt
from mac_artifact_check._faults import Fault, Route
from mac_artifact_check._loaders.dyld import Load, runs_on_mac
from mac_artifact_check._loaders.plan import EntryPoint, Role, Usage
from mac_artifact_check._rules.binaries.too_new import added_in
from mac_artifact_check._rules.binaries.unloadable import extra_doubt
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.links.broken import BrokenLink, broken_links, is_fixed
from mac_artifact_check._rules.links.edits import link_edits
from mac_artifact_check._rules.links.explain import LinkWording
from mac_artifact_check._settings import matches
from mac_artifact_check._versions import EVERY_MACOS


def link_faults(inspection: Inspection, rule: str, *, fixed: bool) -> Iterator[Fault[BrokenLink]]:
    wording = LinkWording(inspection)
    for broken in broken_links(inspection, fixed=fixed):
        miss, doubt = broken.miss, _link_doubt(inspection, broken)
        is_fact = doubt is not None and doubt.is_fact
        suppliers = None if is_fact else broken.suppliers
        yield inspection.fault(
            rule,
            miss.importer,
            wording.for_link(broken, doubt),
            broken,
            (basename(broken.name),),
            doubts=tuple(filter(None, [doubt])),
            routes=() if is_fact else tuple(_route(inspection, broken, x) for x in broken.loads),
            macos=miss.macos or EVERY_MACOS,
            edits=() if doubt else tuple(link_edits(inspection, broken)),
            libraries=(broken.name,),
            awaits=suppliers and suppliers.names,
            chain=(*broken.loads[0].chain(miss.importer), broken.name),
            pooled=not added_in(broken.miss),
        )


def _link_doubt(inspection: Inspection, broken: BrokenLink) -> Doubt | None:
    """Why the library may be found after all, whichever file is opened."""
    if not broken.miss.macos:
        return LinkDoubt.SYSTEM_COPY
    if matches(broken.name, inspection.settings.external_libraries):
        return LinkDoubt.DECLARED
    if not broken.shipped and inspection.plan.made_at_install(broken.name):
        return LinkDoubt.MADE_BY_SCRIPT
    return broken.suppliers.doubt if broken.suppliers else None


def _route(inspection: Inspection, broken: BrokenLink, load: Load) -> Route:
    entry, usage = load.entry, inspection.usage(load.entry)
    if not runs_on_mac(entry.file) and extra_doubt(inspection, entry.file, usage):
        return inspection.route(entry, Unneeded.NEVER_LOADED)
    if usage <= Usage.OPTIONAL:
        return inspection.route(entry)
    if _may_be_opened_first(inspection, broken, entry):
        return inspection.route(entry, LinkDoubt.MAY_BE_OPENED_FIRST)
    return inspection.route(entry, _rest_may_work(inspection, broken, entry))


def _rest_may_work(inspection: Inspection, broken: BrokenLink, entry: EntryPoint) -> Doubt | None:
    """A file that cannot load is not always a package that cannot work."""
    prediction, usage, link = inspection.prediction, inspection.usage(entry), broken.name
    if usage is Usage.CERTAIN or prediction.nothing_loads:
        return None
    if entry.role is Role.MODULE:
        is_back_end = not broken.shipped and link.startswith("@rpath/")
        return LinkDoubt.OPTIONAL_MODULE if is_back_end else None
    if entry.role is Role.EXECUTABLE:
        return LinkDoubt.SIDE_PROGRAM if prediction.core_loads else None
    if is_fixed(link) and entry.file.path in prediction.awaited:
        return None  # the module that waits for this library fails with it
    if usage is Usage.NAMED and inspection.plan.reads_code and not inspection.named_file_loads:
        return None
    spare = prediction.core_loads and usage is Usage.UNMENTIONED
    return LinkDoubt.PLUG_IN if spare or not link.startswith("@loader_path") else None


def _may_be_opened_first(inspection: Inspection, broken: BrokenLink, entry: EntryPoint) -> bool:
    """The link is the shipped library's install name, and the order of loading is not known."""
    library, plan = broken.shipped, inspection.plan
    if entry.role is Role.EXECUTABLE or not broken.name.startswith("@rpath/"):
        return False
    if not (library and library.arm64 and library.arm64.install_name == broken.name):
        return False
    if entry.role is Role.LIBRARY and inspection.usage(entry) is Usage.UNMENTIONED:
        return True  # both are opened by code that is elsewhere
    return (
        plan.reads_code
        and plan.tree.owns(library)
        and plan.usage(EntryPoint(library, Role.LIBRARY)) is Usage.NAMED
    )
