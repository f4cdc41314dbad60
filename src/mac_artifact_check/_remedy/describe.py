"""Says in a sentence what an edit did. The editor itself says whether it signed a file."""

from posixpath import basename

from mac_artifact_check._remedy import edits as kinds
from mac_artifact_check._remedy.edits import Edit

_SENTENCES: dict[type[Edit], str] = {
    kinds.Relink: "Changed the link {0.old} to {0.new}.",
    kinds.AddLink: "Added a link to {0.link}.",
    kinds.Unlink: "Removed the link to {0.link}, since the running Python supplies it.",
    kinds.MergeLinks: "Merged the repeated links to one library.",
    kinds.MergeRpaths: "Removed the repeats from its rpaths (the folders it searches).",
    kinds.ClearZeroFillOffsets: "Cleared the file offset of the sections that start as zeros.",
    kinds.AlignStringPool: "Moved the symbol names to an 8-byte boundary.",
    kinds.Copy: "Put a copy of {0.source} here.",
    kinds.Move: "Moved {0.member} to {0.target}.",
    kinds.Chmod: "Made it executable.",
    kinds.Retag: "Changed the tag to {0.tag}; the file was {0.member}.",
}


def describe(edit: Edit) -> str:
    if isinstance(edit, kinds.Copy) and edit.outside:
        return f"Added the {basename(edit.source)} that you gave with --library."
    if isinstance(edit, kinds.Retag) and edit.new_name == edit.member:
        return "Gave the WHEEL file the tags that the name has."
    if isinstance(edit, kinds.Retag) and edit.raises_to:
        cost = f"It now installs only on macOS {edit.raises_to} and later."
        return f"{_SENTENCES[kinds.Retag].format(edit)} {cost}"
    return _SENTENCES[type(edit)].format(edit)
