"""The small encodings that Mach-O tables share."""


class MalformedError(Exception):
    """The bytes are not what their own headers say."""


def read_uleb(data: bytes, offset: int) -> tuple[int, int]:
    """The unsigned LEB128 number at `offset`, and the offset after it."""
    value = shift = 0
    for byte in data[offset : offset + 10]:
        offset += 1
        if byte < 0x80:
            return value | byte << shift, offset
        value |= (byte & 0x7F) << shift
        shift += 7
    raise MalformedError("a number in a table does not end")


def read_string(data: bytes, offset: int) -> str:
    end = data.find(0, offset)
    if end < 0:
        raise MalformedError("a name runs past the end of its table")
    return data[offset:end].decode(errors="replace")
