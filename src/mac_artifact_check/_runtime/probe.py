"""Runs one of the programs in probes/, and reads the journal that it keeps.

A journal has one `event<tab>text` a line, with a form feed for each line break in the text. It is
written as things happen, so that it outlasts a crash.

| machine, program | the process's architecture; its interpreter's name and version |
| home, own        | the interpreter's folder; an image that it had loaded beforehand |
| enter, leave     | a native module starts and stops loading |
| refused          | a native module failed to load, which its importer may tolerate |
| error, culprit   | what was raised, and by which native module |
| image            | an image that is loaded at the end |
| done             | the probe ran to its end |
"""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._runtime import mac
from mac_artifact_check._runtime.causes import cause_in, failure_of
from mac_artifact_check._runtime.observation import CannotRunError, Failure, Observation, Step
from mac_artifact_check._runtime.sandbox import Sandbox

PROBES = Path(__file__).with_name("probes")
_JOURNAL_CHARACTERS = 4 << 20
_LINUX_FOLDERS = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")

Journal = defaultdict[str, list[str]]


class Probed(NamedTuple):
    observation: Observation
    journal: Journal

    @property
    def program(self) -> str:
        return next(iter(self.journal["program"]), "")

    @property
    def culprit(self) -> str:
        """The native module that raised the error, or that was loading when the process ended."""
        if not self.observation.failure:
            return ""
        unfinished = Counter(self.journal["enter"]) - Counter(self.journal["leave"])
        innermost = (name for name in reversed(self.journal["enter"]) if name in unfinished)
        return next(chain(self.journal["culprit"], innermost), "")


def probe(box: Sandbox, step: Step, program: Sequence[str | Path], *arguments: str) -> Probed:
    path = box.root / "journal"
    path.write_text("")
    ended = box.run([*program, path, *arguments])
    journal = _read(path)
    name = Path(program[0]).name
    # A crash or a hang before the probe's first word may be the package's, through a .pth file.
    if not journal["machine"] and ended.status is not None and ended.status >= 0:
        raise CannotRunError(f"{name} did not start: {' '.join(ended.output.split())}")
    for machine in journal["machine"]:
        if not box.host.is_processor(machine):
            raise CannotRunError(f"{name} runs as {machine}, not as {box.host.processor}")

    failure = None
    if journal["error"]:
        message = box.shorten(journal["error"][0])
        failure = Failure(cause_in(message), message, ended.output)
    elif not journal["done"]:
        failure = failure_of(ended)
    images = set(journal["image"])
    loaded = {image for image in images if Path(os.path.realpath(image)).is_relative_to(box.root)}
    outside = {image for image in images - loaded if _is_borrowed(image, box)}
    homes = tuple(f"{os.path.realpath(home)}/" for home in journal["home"])
    own = {i for i in outside if i in journal["own"] or os.path.realpath(i).startswith(homes)}
    observation = Observation(
        step,
        failure,
        loaded=tuple(sorted(map(box.shorten, loaded))),
        borrowed=tuple(sorted(outside - own)),
        hosts_own=tuple(sorted(own)),
    )
    return Probed(observation, journal)


def _read(path: Path) -> Journal:
    journal: Journal = defaultdict(list)
    with path.open(encoding="utf-8", errors="replace", newline="\n") as file:
        for line in file.read(_JOURNAL_CHARACTERS).split("\n"):
            event, _, text = line.partition("\t")
            journal[event].append(text.replace("\f", "\n"))
    return journal


def _is_borrowed(image: str, box: Sandbox) -> bool:
    """Whether the file was on this machine beforehand, and is no part of its system."""
    if image.startswith(mac.SYSTEM_FOLDERS if box.host.system == "Darwin" else _LINUX_FOLDERS):
        return False
    try:
        return Path(image).stat().st_ctime < box.created
    except OSError:  # in dyld's shared cache, or extracted and removed again
        return False
