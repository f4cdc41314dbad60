"""Readable C++ and Rust names, from LLVM's demangler."""

import re
import subprocess
import sys
from collections.abc import Iterable

MANGLED = re.compile(r"(?<![\w/$.-])`?(_?_(?:Z|R[NCMXYI])[\w$]+(?:\.+[\w$]+)*)`?", re.ASCII)
_LONGEST_NAME = 4096
_SECONDS = 3

# Back-references let a name of 200 bytes expand to gigabytes, and the demangler is native code
# that cannot be interrupted. So it runs in a process of its own, with little time and memory.
_WORKER = """
import contextlib, sys
sys.path[:] = sys.argv[1:]
from pycxxfilt import demangle
with contextlib.suppress(ImportError, ValueError):
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
for name in sys.stdin.read().split():
    with contextlib.suppress(ValueError):
        readable = demangle(name[name.startswith("__"):]) or ""
        if 0 < len(readable) < 2000:
            print(name, ascii(readable)[1:-1], flush=True)
"""


def demangle_all(texts: Iterable[str]) -> dict[str, str]:
    """Map each mangled name in the texts to its readable form, where it has a sane one."""
    found = {name for text in texts for name in MANGLED.findall(text) if len(name) < _LONGEST_NAME}
    if not found:
        return {}
    try:
        output = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _WORKER, *filter(None, sys.path)],
            input="\n".join(sorted(found, key=lambda name: (len(name), name))).encode(),
            capture_output=True,
            timeout=_SECONDS,
        ).stdout
    except subprocess.TimeoutExpired as stopped:
        output = stopped.stdout or b""
    except OSError:
        return {}
    return dict(re.findall(r"(\S+) (.+)\n", output.decode()))


def with_readable_names(text: str, names: dict[str, str]) -> str:
    return MANGLED.sub(lambda m: f"`{names[m[1]]}`" if m[1] in names else m[0], text)
