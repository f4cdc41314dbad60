"""Works out the edits that mend a broken link."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, relpath

from mac_artifact_check._ecosystems.ecosystem import Ecosystem
from mac_artifact_check._formats.wheel import ANY_PYTHON
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import Role, Usage
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._macos.libraries import is_system_path
from mac_artifact_check._remedy.edits import Copy, Edit, Relink, Unlink
from mac_artifact_check._rules.binaries.retag import for_later_macos
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.links.broken import BrokenLink

_PYTHON_ITSELF = re.compile(r"Python3?\.framework/|/(?:libpython3[^/]*|Python3?)$")


def links_its_host(ecosystem: Ecosystem, broken: BrokenLink) -> bool:
    """Whether a Python module links Python itself, of which a second copy must never load."""
    return _is_python(ecosystem, broken.name) and not broken.shipped


def _is_python(ecosystem: Ecosystem, link: str) -> bool:
    return ecosystem.built_per_python and bool(_PYTHON_ITSELF.search(link))


def _serves_intel(broken: BrokenLink, target: str) -> bool:
    macho = broken.shipped and broken.shipped.macho
    return is_system_path(target) or bool(macho and "x86_64" in macho.architectures)


def _serves_a_program(broken: BrokenLink) -> bool:
    return any(load.entry.role is Role.EXECUTABLE for load in broken.loads)


def _may_need_its_name(inspection: Inspection, broken: BrokenLink) -> bool:
    """Whether the link may work as it is, and no longer once it is changed.

    A jar's loader that was not followed may extract the library under a random name and open it
    first. dyld then knows it only by its install name.
    """
    image = broken.shipped and broken.shipped.arm64
    is_known = inspection.file_usage(broken.miss.importer) is Usage.CERTAIN
    is_install_name = bool(image and image.install_name == broken.name)
    return inspection.ecosystem.on_class_path and is_install_name and not is_known


def can_stand_in(broken: BrokenLink) -> bool:
    """Whether the shipped file of that name is a library that the linking file could load."""
    library, importer = broken.shipped, broken.miss.importer
    if not (library and library.image and library.image.file_type is FileType.DYLIB):
        return False
    return runs_on_mac(library) or not importer.arm64


def link_edits(inspection: Inspection, broken: BrokenLink) -> Iterator[Edit]:
    """A link is rewritten only to a file that is there, or that these edits put there."""
    importer, name, shipped = broken.miss.importer, broken.name, broken.shipped
    container, member = inspection.locate(importer.member)
    beside, target = join(dirname(member), basename(name)), f"@loader_path/{basename(name)}"
    if is_system_path(name) and (last := broken.miss.macos[-1].last):  # later versions have it
        yield from for_later_macos(inspection, last.next())
        return
    if _is_python(inspection.ecosystem, name) and not _serves_a_program(broken):
        yield from (Unlink(container, member, name), inspection.sign(importer))
        return
    if shipped and can_stand_in(broken):
        if _may_need_its_name(inspection, broken):
            return
        route = relpath(f"/{shipped.path}", f"/{dirname(importer.path)}")
        # A route through the Python version's folder holds only where the tag fixes the version.
        if ANY_PYTHON in route and inspection.plan.tree.owns(shipped):
            yield Copy(container, beside, inspection.locate(shipped.member)[1])
        else:
            target = f"@loader_path/{route}"
    elif broken.system_copy:
        target = broken.system_copy
    elif shipped or is_system_path(name) or links_its_host(inspection.ecosystem, broken):
        return  # a copy would overwrite another platform's build, or could not help
    else:
        yield Copy(container, beside, name, outside=True, needed_by=member)
    if target != name:
        yield Relink(container, member, name, target, arm64_only=not _serves_intel(broken, target))
        yield inspection.sign(importer)
