"""`load.py JOURNAL ACTION [TARGET]`: runs inside the tested Python, which may be as old as 3.8."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ExtensionFileLoader
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

JOURNAL, ACTION, *TARGETS = sys.argv[1:]
PROCESS = os.getpid()


def note(event: str, text: str = "") -> None:
    if os.getpid() == PROCESS:  # and not a fork of it
        with Path(JOURNAL).open("a", encoding="utf-8", errors="replace") as journal:
            journal.write(event + "\t" + text.replace("\n", "\f") + "\n")


def images() -> list[str]:
    if sys.platform == "darwin":
        import runpy

        return list(runpy.run_path(str(Path(__file__).with_name("dyld_images.py")))["images"]())
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes())
    rows = [line.split(None, 5) for line in maps.splitlines()]
    return [row[5] for row in rows if len(row) == 6 and "x" in row[1] and row[5][0] == "/"]


def watched(method: Callable[..., Any]) -> Callable[..., Any]:
    """Journal each extension as it loads, so that a crash or a hang can be laid at its door."""

    def load(loader: ExtensionFileLoader, argument: object) -> object:
        note("enter", loader.name)
        try:
            return method(loader, argument)
        except Exception as error:
            note("refused", loader.name)
            error.__dict__.setdefault("_raised_by_extension", loader.name)
            raise
        finally:
            note("leave", loader.name)

    return load


def import_module(name: str) -> None:
    for method in ("create_module", "exec_module"):
        setattr(ExtensionFileLoader, method, watched(getattr(ExtensionFileLoader, method)))
    __import__(name)


def dlopen(path: str) -> None:
    import ctypes

    # Not CDLL(path), which binds every symbol at once: a library's own users need not.
    system = ctypes.CDLL(None)
    system.dlopen.restype, system.dlerror.restype = ctypes.c_void_p, ctypes.c_char_p
    report = system.dlerror
    if not system.dlopen(os.fsencode(path), os.RTLD_LAZY):
        raise OSError(os.fsdecode(report()))


def open_standard_library() -> None:
    """Load what this Python itself may: Homebrew's links Homebrew's OpenSSL, for one."""
    import contextlib

    for folder in sys.path:
        for extension in Path(folder).glob("*.so"):
            with contextlib.suppress(OSError):
                dlopen(str(extension))


def note_error(error: BaseException) -> None:
    """Packages often wrap the loader's message in their own, so give the chain, root first."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and len(chain) < 10:
        chain.insert(0, link)
        link = link.__cause__ or link.__context__
    note("error", "\n".join(f"{type(link).__name__}: {str(link)[:4000]}" for link in chain))
    for link in chain:
        if hasattr(link, "_raised_by_extension"):
            note("culprit", link._raised_by_extension)


def main() -> None:
    name = {"cpython": "Python", "pypy": "PyPy"}.get(sys.implementation.name, "Python")
    note("machine", os.uname().machine)
    note("program", name + " " + ".".join(map(str, sys.version_info[:3])))
    note("home", str(Path(os.__file__).parent))
    note("abiflags", getattr(sys, "abiflags", ""))
    if ACTION == "dlopen":
        __import__("ctypes")  # so that what it links counts as the interpreter's own
    for image in images():
        note("own", image)
    actions: dict[str, Callable[..., None]] = {
        "import": import_module,
        "dlopen": dlopen,
        "survey": open_standard_library,
    }
    del sys.argv[1:]  # some packages read it as they are imported
    try:
        actions[ACTION](*TARGETS)
    except BaseException as error:
        note_error(error)
    for image in images():
        note("image", image)
    note("done")
    os._exit(0)  # a thread that the package left running is no failure to load


main()
