"""Splits a list input at newlines and commas, but not at a comma within a path or an address."""

import glob
import os
import re

_SCHEME = re.compile(r"pkg:|release:|artifact:|\w+://", re.IGNORECASE)
_MAY_HOLD_COMMAS = re.compile(r"\w+://|pkg:.*\?", re.IGNORECASE)
_MOST_COMMAS_IN_A_PATH = 8


def split_list(text: str) -> list[str]:
    items: list[str] = []
    for line in text.splitlines():
        pieces = line.split(",")
        while pieces:
            length = _item_length(pieces)
            items.append(",".join(pieces[:length]).strip())
            del pieces[:length]
    return list(filter(None, items))


def _item_length(pieces: list[str]) -> int:
    """How many of the pieces make the first item."""
    if _MAY_HOLD_COMMAS.match(pieces[0].strip()):
        starts = (n for n in range(1, len(pieces)) if _starts_an_item(pieces[n]))
        return next(starts, len(pieces))
    lengths = range(min(len(pieces), _MOST_COMMAS_IN_A_PATH + 1), 1, -1)
    return next((n for n in lengths if _exists(",".join(pieces[:n]).strip())), 1)


def _starts_an_item(piece: str) -> bool:
    return not piece[:1].strip() or bool(_SCHEME.match(piece)) or "*" in piece or _exists(piece)


def _exists(pattern: str) -> bool:
    return os.path.lexists(pattern) or any(glob.iglob(pattern, recursive=True))  # noqa: PTH207
