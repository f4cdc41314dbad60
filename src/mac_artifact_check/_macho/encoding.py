"""The small encodings that Mach-O tables share."""


class MalformedError(Exception):
    """The bytes are not what their own headers say."""


def read_uleb(data: bytes, offset: int) -> tuple[int, int]:
    """The unsigned LEB128 number at `offset`, and the offset after it."""
    value = 0
    for index, byte in enumerate(data[offset : offset + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, offset + index + 1
    raise MalformedError("a number in a table does not end")


def read_string(data: bytes, offset: int) -> str:
    end = data.find(0, offset)
    if end < 0:
        raise MalformedError("a name runs past the end of its table")
    return data[offset:end].decode(errors="replace")
