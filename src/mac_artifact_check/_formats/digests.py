"""Hashes a package's files as streams, so that their size does not matter."""

import hashlib
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from mac_artifact_check._formats.package import Content, Package
from mac_artifact_check._macho.reader import OpenStream

_CHUNK = 1 << 18
_THREADS = 4
_WORTH_A_THREAD_BYTES = 1 << 20  # smaller files only fight for the GIL


def digests(
    package: Package, paths: Iterable[str], algorithms: Collection[str]
) -> dict[str, dict[str, bytes]]:
    """Each file's digests by algorithm, leaving out the files whose content is unknown."""
    files = [package.files[path] for path in paths]
    files = [file for file in files if file.content is not Content.UNKNOWN]
    with ThreadPoolExecutor(_THREADS) as threads:
        large = {
            file.path: threads.submit(digest, package.opener(file.path), algorithms)
            for file in files
            if file.size >= _WORTH_A_THREAD_BYTES
        }
        small = {
            file.path: digest(package.opener(file.path), algorithms)
            for file in files
            if file.path not in large
        }
        return small | {path: future.result() for path, future in large.items()}


def digest(open_stream: OpenStream, algorithms: Collection[str]) -> dict[str, bytes]:
    """One stream's digests, all from one pass."""
    hashes = {name: hashlib.new(name) for name in algorithms}
    with open_stream() as stream:
        for chunk in iter(partial(stream.read, _CHUNK), b""):
            for each in hashes.values():
                each.update(chunk)
    return {name: each.digest() for name, each in hashes.items()}
