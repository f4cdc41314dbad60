"""One architecture's slice of a Mach-O file, while it is being edited."""

import struct

from macholib import mach_o

from mac_artifact_check._macho.commands import Commands, Segment
from mac_artifact_check._macho.structure import PAGE_SIZE, ZERO_FILL_TYPES
from mac_artifact_check._remedy.refusal import RefusedError

_HEADER_SIZE = 32


def kind_of(command: bytes) -> int:
    return int.from_bytes(command[:4], "little")


def round_up(number: int, multiple: int) -> int:
    return number + -number % multiple


def with_fields(command: bytes, offset: int, layout: str, *values: int) -> bytes:
    """A copy of the command with other values in the fields at `offset`."""
    copy = bytearray(command)
    struct.pack_into(layout, copy, offset, *values)
    return bytes(copy)


class SliceDraft:
    """Edits change `commands` freely, and `write_commands` then puts them into `data`."""

    def __init__(self, data: bytearray, is_arm64: bool) -> None:
        self.data, self.is_arm64 = data, is_arm64
        self.file_type, count, self._commands_size, self.flags = struct.unpack_from("<4I", data, 12)
        header = bytes(data[_HEADER_SIZE : _HEADER_SIZE + self._commands_size])
        self.original = Commands(header, count)
        self.commands: list[bytes] = []
        offset = 0
        for _ in range(count):
            (size,) = struct.unpack_from("<I", header, offset + 4)
            self.commands.append(header[offset : offset + size])
            offset += size
        self._original_commands = list(self.commands)

    @property
    def changed(self) -> bool:
        """Every edit shows in the load commands, even one that also patches a table."""
        return self.commands != self._original_commands

    def parsed(self) -> Commands:
        return Commands(b"".join(self.commands), len(self.commands))

    def index_of(self, kind: int) -> int | None:
        return next((i for i, each in enumerate(self.commands) if kind_of(each) == kind), None)

    def segments(self) -> dict[int, Segment]:
        """Each segment, by the index of its command."""
        kinds = map(kind_of, self.commands)
        indexes = (index for index, kind in enumerate(kinds) if kind == mach_o.LC_SEGMENT_64)
        return dict(zip(indexes, self.parsed().segments, strict=True))

    def linkedit(self) -> tuple[int, Segment]:
        """The last segment, which holds the tables and the signature, and its command's index."""
        segments = self.segments()
        end = max((segment.file.end for segment in segments.values()), default=0)
        for index, segment in segments.items():
            if segment.name == "__LINKEDIT" and segment.file.end == end:
                return index, segment
        raise RefusedError("it does not end with a __LINKEDIT segment, where a signature belongs")

    def end_linkedit_at(self, end: int) -> None:
        index, segment = self.linkedit()
        size = end - segment.file.offset
        memory = segment.memory.size if size <= segment.memory.size else round_up(size, PAGE_SIZE)
        fields = (memory, segment.file.offset, size)
        self.commands[index] = with_fields(self.commands[index], 32, "<3Q", *fields)

    def shortfall(self) -> int:
        """How many bytes too long the load commands are for the gap before the first section."""
        segments = self.original.segments
        starts = [segment.file.offset for segment in segments if segment.file.size]
        starts += [
            section.file_offset
            for segment in segments
            for section in segment.sections
            if section.memory.size and section.flags & 0xFF not in ZERO_FILL_TYPES
        ]
        first = min(filter(None, starts), default=0)
        return max(_HEADER_SIZE + sum(map(len, self.commands)) - first, 0)

    def write_commands(self) -> None:
        if shortfall := self.shortfall():
            raise RefusedError(
                f"its header is {shortfall} bytes too small for the change; "
                "build it again with the linker flag `-headerpad_max_install_names`"
            )
        commands = b"".join(self.commands)
        struct.pack_into("<2I", self.data, 16, len(self.commands), len(commands))
        commands = commands.ljust(self._commands_size, b"\0")
        self.data[_HEADER_SIZE : _HEADER_SIZE + len(commands)] = commands
