"""The Macs that a lock is read for: which Pythons they have, and their oldest macOS."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from packaging.markers import Marker

from mac_artifact_check._errors import SourceError, UnreadableError
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import MAINTAINED, RELEASED, Python
from mac_artifact_check._settings import Settings
from mac_artifact_check._text import printable

_marker = cache(Marker)
_BEST_SERVED = (
    "the project names no single Python, and no other was found to have more of its wheels"
)


class OtherPythonError(SourceError):
    """The lock does not allow a Python that `--python` names."""


class Audience:
    def __init__(
        self,
        folder: Path,
        settings: Settings,
        read: Callable[[Path], LockText | None] | None = None,
    ) -> None:
        """`read` gives the project's other files, if they are not to be taken from disk."""
        self.settings, self._folder = settings, folder
        self.read = cache(read or self._read_from_disk)
        self.macos = settings.gate().first
        self.python_reason = ""  # why `pythons` chose as it did, to follow "since"

    def pythons(self, requires_python: str = "", made_with: str = "") -> tuple[Python, ...]:
        """Those of `--python`, or else those that the project declares, the likeliest first."""
        if asked := self.settings.python:
            pythons = _pythons_in(" ".join(asked))
            if refused := [each for each in pythons if not each.meets(requires_python)]:
                wanted = printable(requires_python)
                raise OtherPythonError(
                    f"--python asks for {refused[0]}, but the lock needs {wanted}"
                )
            return pythons
        declared = requires_python or self.pyproject.get("project", {}).get("requires-python", "")
        sources = {".python-version": self._beside(".python-version").text, "its header": made_with}
        for source, named in sources.items():
            if pythons := tuple(each for each in _pythons_in(named) if each.meets(declared)):
                self.python_reason = f"{source} names it"
                return pythons
        likeliest_first = dict.fromkeys((*MAINTAINED, *reversed(RELEASED)))
        if not (pythons := tuple(each for each in likeliest_first if each.meets(declared))):
            raise SourceError(f"no Python for Apple Silicon is in the range {printable(declared)}")
        self.python_reason = _BEST_SERVED if pythons[1:] else "the project allows no other"
        return pythons

    def applies(self, marker: object, python: Python) -> bool:
        """Whether an entry with this marker, if it has one, is installed with no extras."""
        return not marker or _marker(str(marker)).evaluate(python.markers(self.macos))

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        try:
            return self._beside("pyproject.toml").toml()
        except ValueError as failure:
            raise UnreadableError(f"the pyproject.toml beside it is not valid: {failure}") from None

    def _beside(self, name: str) -> LockText:
        return self.read(self._folder / name) or LockText(self._folder / name, "")

    def _read_from_disk(self, path: Path) -> LockText | None:
        return LockText.read(path, self.settings.limits) if path.is_file() else None


def _pythons_in(text: str) -> tuple[Python, ...]:
    """The versions in text such as `3.12.1`, `3.13t` or `pypy@3.10`, leaving out comments."""
    found = re.findall(r"(pypy[-@]?)?(?<![\d.])3\.(\d\d?)(?:\.\d+)?(t?)", re.sub("#.*", "", text))
    pythons = (Python(int(minor), "pp" if pypy else "cp", bool(t)) for pypy, minor, t in found)
    return tuple(dict.fromkeys(pythons))
