"""Reads gradle.lockfile: the libraries on the class paths that are used at run time."""

import re

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.pins import Install, Pin
from mac_artifact_check._locks.text import LockText

_ENTRY = re.compile(r"([^:=\s]+:[^:=\s]+):([^:=\s]+)(?:\s*=(.*))?")


def read(lock: LockText, audience: Audience) -> list[Install]:
    entries = []
    for number, line in enumerate(map(str.strip, lock.text.split("\n")), 1):
        if not line or line.startswith(("#", "empty=")):
            continue
        if not (entry := _ENTRY.fullmatch(line)):
            raise UnreadableError(f"{lock.at(number)} is not of the form group:name:version=...")
        pin = Pin(registry="maven", name=entry[1], version=entry[2], location=lock.at(number))
        entries.append((pin, set(re.findall(r"\w+", entry[3] or "runtimeClasspath"))))
    every = {name for _, configurations in entries for name in configurations}
    used = {name for name in every if name.lower().endswith("runtimeclasspath")} or every
    # A class path holds one version of a library, and the program's own comes before its tests'.
    entries.sort(key=lambda entry: "runtimeClasspath" not in entry[1])
    pins: dict[str, Pin] = {}
    for pin, configurations in entries:
        if configurations & used:
            pins.setdefault(pin.name, pin)
    return [Install(list(pins.values()))]
