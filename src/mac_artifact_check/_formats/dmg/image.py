"""Opens a dmg file: its wrapper, then its partitions, then the files in them."""

from collections.abc import Iterator
from functools import partial

from mac_artifact_check._extras import need_extra
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.dmg.partitions import Partition, find_partitions
from mac_artifact_check._formats.dmg.udif import read_udif
from mac_artifact_check._formats.dmg.volume import list_partition
from mac_artifact_check._formats.envelopes import DiskImage
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.stored import StoredMember, contents_of
from mac_artifact_check._formats.unsupported import UnsupportedError

_OLD_ENCRYPTION_MARK = b"cdsaencr"  # at the end of the file
_UNSUPPORTED = {
    b"encrcdsa": "it is encrypted",
    b"AEA1": "it is encrypted",
    b"sprs": "sparse disk images are not supported",
    b"shdw": "ASIF disk images are not supported",
}


def read_dmg(image: Extent, context: Context) -> Contents:
    head = _read(image, 0, 8)
    for mark, reason in _UNSUPPORTED.items():
        if head.startswith(mark):
            raise UnsupportedError(reason)
    if _read(image, max(image.size - 8, 0), 8) == _OLD_ENCRYPTION_MARK:
        raise UnsupportedError("it is encrypted")
    need_extra("dmg")
    if udif := read_udif(image, context):
        partitions = find_partitions(udif.read, udif.size)
        disk, envelope = udif.expand(image.size, context), udif.envelope
    else:  # the disk as it is, which cannot be signed
        partitions = find_partitions(partial(_read, image), image.size)
        disk, envelope = image, DiskImage("", b"", image._replace(size=0), b"")
    members = _members(disk, partitions, image.size, context)
    return contents_of(members, image.size, context)._replace(envelopes=(envelope,))


def _read(image: Extent, offset: int, count: int) -> bytes:
    return image.part(offset, min(count, image.size - offset), "a partition").read()


def _members(
    disk: Extent, partitions: list[Partition], packed: int, context: Context
) -> Iterator[StoredMember]:
    for number, (file_system, offset, size) in enumerate(partitions, 1):
        prefix = f"partition {number}/" if len(partitions) > 1 else ""
        partition = disk.part(offset, size, "a partition")
        for member in list_partition(file_system, partition, packed, context):
            yield member._replace(name=prefix + member.name)
