"""Opens an artifact for changes, whatever its kind, and writes it again in the same form."""

import bz2
import gzip
import io
import lzma
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from mac_artifact_check._formats.compression import unpacked
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.tar import is_tar
from mac_artifact_check._remedy.archives.draft import ArchiveDraft
from mac_artifact_check._remedy.archives.tar import OriginalTar
from mac_artifact_check._remedy.archives.zip import OriginalZip

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# None of these records the time or a file name, so equal input gives equal output.
_COMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0),
    b"BZ": lambda file: bz2.BZ2File(file, "wb"),
    b"\xfd7": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}


def _zstd_writer(file: IO[bytes]) -> Any:
    return zstd.ZstdFile(file, "wb", level=10)


@contextmanager
def rewriting(source: Path, name: str, target: Path, context: Context) -> Iterator[ArchiveDraft]:
    """Give a draft of the zip or tar archive `source`, and write it to `target` at the end."""
    with recompressing(source, target, context) as (old, new), old.open("rb") as file:
        head = file.read(512)
        file.seek(0)
        original = OriginalTar(file) if is_tar(head) else OriginalZip(file, name)
        draft = ArchiveDraft(original, context)
        yield draft
        draft.write(new)


@contextmanager
def recompressing(source: Path, target: Path, context: Context) -> Iterator[tuple[Path, Path]]:
    """Give a plain file to read and one to write, and compress the second as `source` was."""
    with unpacked(source, context) as stream:
        old = context.spool(cast("IO[bytes]", stream)) if stream.compressed else None
    if old is None:
        yield source, target
        return
    new = context.spool(io.BytesIO())
    yield old, new
    with source.open("rb") as original:
        compressor = _COMPRESSORS.get(original.read(2), _zstd_writer)  # zstd starts in many ways
    with new.open("rb") as plain, target.open("wb") as file, compressor(file) as packed:
        shutil.copyfileobj(plain, packed, 1 << 20)
    old.unlink()
    new.unlink()
