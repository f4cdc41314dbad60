"""Lists the images that dyld has loaded. Runs inside the tested Python, on macOS only."""

from __future__ import annotations

import ctypes
import os


def images() -> list[str]:
    system = ctypes.CDLL(None)
    system._dyld_get_image_name.restype = ctypes.c_char_p
    names = [system._dyld_get_image_name(index) for index in range(system._dyld_image_count())]
    return [os.fsdecode(name) for name in names if name]
