"""Frees space in a header that an edit has made too long. Sections are never moved for it."""

from collections import defaultdict
from collections.abc import Iterator

from macholib import mach_o

from mac_artifact_check._remedy.macho import links
from mac_artifact_check._remedy.macho.draft import SliceDraft

# Homebrew's and other package managers' folders are not among them: users may have those.
_BUILD_FOLDERS = ("/Users/", "/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/")


def make_room(draft: SliceDraft) -> list[str]:
    """Take as few steps as it needs for the load commands to fit, and return what they were."""
    steps, taken = _steps(draft), []
    while draft.shortfall() and (step := next(steps, None)):
        taken.append(f"To make room in its header, {step}.")
    return taken


def _steps(draft: SliceDraft) -> Iterator[str]:
    for rpath in dict.fromkeys(draft.parsed().rpaths):
        if rpath.startswith(_BUILD_FOLDERS):
            links.delete_rpath(draft, rpath)
            yield f"the build machine's rpath {rpath} was removed"
    for folder, names in _new_links_by_folder(draft).items():
        if _share_rpath(draft, folder, names):
            yield f"the new links into {folder} share one rpath"
    # Other commands of no use at run time own a table, and Apple's tools miss them.
    if (index := draft.index_of(mach_o.LC_SOURCE_VERSION)) is not None:
        del draft.commands[index]
        yield "its source version was removed"


def _new_links_by_folder(draft: SliceDraft) -> dict[str, list[str]]:
    old, folders = {link.name for link in draft.original.links}, defaultdict(list)
    for link in draft.parsed().links:
        if link.name not in old and link.name.startswith("@loader_path/"):
            folder, _, name = link.name.rpartition("/")
            folders[folder].append(name)
    return folders


def _share_rpath(draft: SliceDraft, folder: str, names: list[str]) -> bool:
    """Name the folder once, in an rpath, if that is shorter than naming it in every link."""
    before = list(draft.commands)
    if {link.name for link in draft.parsed().links} & {f"@rpath/{name}" for name in names}:
        return False
    for name in names:
        links.relink(draft, f"{folder}/{name}", f"@rpath/{name}")
    links.add_rpath(draft, folder)
    if sum(map(len, draft.commands)) < sum(map(len, before)):
        return True
    draft.commands = before
    return False
