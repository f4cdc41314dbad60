"""Fuzzes the Mach-O editor and signer, starting from the fixtures. Takes libFuzzer's flags.

python fuzz/fuzz_editor.py -max_total_time=900
"""

import io
import sys
import tempfile
from pathlib import Path

from fuzz_macho import FIXTURES, GAP, LIMITS, ZEROS

from mac_artifact_check._errors import LimitError
from mac_artifact_check._macho.facts import FileType, SignatureState
from mac_artifact_check._macho.reader import read_macho
from mac_artifact_check._macho.slices import is_macho
from mac_artifact_check._remedy.macho import layout, links
from mac_artifact_check._remedy.macho.editor import edit_binary
from mac_artifact_check._remedy.refusal import RefusedError

SYSTEM = "/usr/lib/libSystem.B.dylib"
# An input's first byte says which of these to make, one bit for each.
EDITS = (
    lambda draft: links.relink(draft, "@rpath/liba.dylib", "@loader_path/../lib/liba.dylib"),
    lambda draft: links.relink(draft, "@rpath/liba.dylib", SYSTEM),
    lambda draft: links.unlink(draft, SYSTEM),
    lambda draft: links.add_link(draft, "@loader_path/libnew.dylib"),
    links.merge_repeated_links,
    links.drop_repeated_rpaths,
    layout.clear_zero_fill_offsets,
    layout.align_string_pool,
)


def image_of(data):
    try:
        return read_macho(lambda: io.BytesIO(data), len(data), LIMITS).arm64
    except LimitError:
        return None


def check(choice, data, folder):
    """A readable file is refused, or comes out validly signed and with the same imports."""
    if not (old := image_of(data)) or old.file_type is FileType.OTHER:
        return
    source, target = folder / "old", folder / "new"
    source.write_bytes(data)
    edits = [edit for bit, edit in enumerate(EDITS) if choice >> bit & 1]
    try:
        edit_binary(source, target, "file", edits, drop_signature=True)
    except RefusedError:
        return
    new = image_of(target.read_bytes())
    assert new and new.signature.state is SignatureState.VALID
    assert {each.name for each in new.imports} == {each.name for each in old.imports}


def main():
    import atheris

    atheris.instrument_all()
    with tempfile.TemporaryDirectory() as seeds, tempfile.TemporaryDirectory() as scratch:
        for path in filter(Path.is_file, FIXTURES.iterdir()):
            if is_macho(data := path.read_bytes()):
                Path(seeds, path.name).write_bytes(b"\xff" + data.replace(ZEROS, GAP))
        atheris.Setup(
            [sys.argv[0], "-timeout=10", *sys.argv[1:], seeds],
            lambda data: check(sum(data[:1]), data[1:].replace(GAP, ZEROS), Path(scratch)),
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
