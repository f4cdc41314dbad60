"""Fuzzes the Mach-O reader, starting from the fixtures. Takes libFuzzer's flags and folders.

python fuzz/fuzz_macho.py -max_total_time=900
"""

import io
import sys
import tempfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

from mac_artifact_check._errors import LimitError
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.reader import read_macho
from mac_artifact_check._macho.slices import is_macho
from mac_artifact_check._macho.trie import Trie

FIXTURES = Path(__file__).parents[1] / "tests/fixtures/macho"
LIMITS = Limits(table_bytes=1 << 20, table_entries=10_000)
# Fixtures are mostly padding. In an input this stands for a run of zeros, so that mutations
# land on headers and tables.
GAP, ZEROS = b"\xa5GAP", bytes(512)


def check(data):
    """Assert what later stages rely on. Any exception is a bug."""
    try:
        macho = read_macho(lambda: io.BytesIO(data), len(data), LIMITS)
    except LimitError:
        return
    if (image := macho.image) is None:
        assert macho.damage or macho.architectures
        return
    assert not macho.damage and image.architecture in macho.architectures
    assert all(-3 <= symbol.ordinal <= len(image.links) for symbol in image.imports)
    trie = Trie(image.export_trie)
    for name in ["", "_a", "_PyInit_ext", *(symbol.name for symbol in image.imports[:20])]:
        trie.find(name)
    with suppress(MalformedError):
        for name in islice(trie, 100):
            trie.find(name)
        list(islice(trie.weak_definitions((b"_a", b"__ZN")), 100))


def main():
    import atheris

    atheris.instrument_all()
    with tempfile.TemporaryDirectory() as seeds:
        for path in filter(Path.is_file, FIXTURES.iterdir()):
            if is_macho(data := path.read_bytes()):
                Path(seeds, path.name).write_bytes(data.replace(ZEROS, GAP))
        Path(seeds, "metal").write_bytes(b"MTLB\x01\x80\x02\0\x09\0\0\x81\x1a\0\0\0")
        arguments = [sys.argv[0], "-timeout=10", *sys.argv[1:], seeds]
        atheris.Setup(arguments, lambda data: check(data.replace(GAP, ZEROS)))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
