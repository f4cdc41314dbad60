"""The one way from options to `Settings`, shared by the command line, the API and the action."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

from mac_artifact_check._config import values
from mac_artifact_check._config.file import ConfigFile, find_config
from mac_artifact_check._errors import UsageError
from mac_artifact_check._limits import Limits
from mac_artifact_check._settings import FailOn, RuntimeMode, Settings


class _Option(NamedTuple):
    read: Callable[[object], object]
    field: str = ""  # of Settings, where it is not the option's own name


_ANYWHERE = {
    "with": _Option(values.texts, "companions"),
    "fetch-dependencies": _Option(values.boolean),
    "baseline": _Option(values.text),
    "partial": _Option(values.boolean),
    "expect": _Option(values.texts),
    "min-macos": _Option(values.macos),
    "max-macos": _Option(partial(values.macos, upper=True)),
    "fail-on": _Option(partial(values.choice, choices=get_args(FailOn))),
    "ignore": _Option(values.ignores),
    "test-command": _Option(values.text),
    "runtime-timeout": _Option(values.seconds),
}
FILE_KEYS = _ANYWHERE | {
    "external-libraries": _Option(values.texts),
    "required": _Option(values.texts),
    "optional": _Option(values.texts),
    "lockstep": _Option(values.lockstep),
    "limits": _Option(values.limits),
}
# A pull request can change the config file, so it may not start code or redirect credentials.
_NEVER_FROM_A_FILE = {
    "runtime": _Option(partial(values.choice, choices=get_args(RuntimeMode))),
    **{f"{registry}-url": _Option(values.text) for registry in ("pypi", "maven", "npm", "conda")},
    "cache-dir": _Option(lambda value: Path(values.text(value)).expanduser()),
    "jobs": _Option(values.whole_number),
}
FLAGS = {
    **_ANYWHERE,
    **_NEVER_FROM_A_FILE,
    "limit": _Option(values.limits, "limits"),
    "config": _Option(values.text, "config_path"),
}


def build_settings(options: Mapping[str, object]) -> Settings:
    """Lay options, keyed by flag name, over the config file. None or a blank is "not given"."""
    given = _read({key: value for key, value in options.items() if _is_given(value)}, FLAGS, "--")
    config = find_config(given.get("config_path"))
    stored = _read_config(config) if config else {}
    chosen: dict[str, Any] = {"jobs": _usable_cpus()} | stored | given
    chosen["config_path"] = config and config.path
    chosen["ignore"] = stored.get("ignore", ()) + given.get("ignore", ())
    chosen["limits"] = Limits(**stored.get("limits", {}) | given.get("limits", {}))
    settings = Settings(**chosen)
    first, last = settings.gate()
    if last and first > last:
        bound = "max-macos" if settings.max_macos else "the newest macOS that this version knows,"
        raise UsageError(f"min-macos {first} is above {bound} {last}")
    return settings


def _is_given(value: object) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [], ())


def _read_config(config: ConfigFile) -> dict[str, Any]:
    try:
        if refused := sorted(config.table.keys() & _NEVER_FROM_A_FILE):
            raise UsageError(
                f"{refused[0]} cannot be set in a config file, which a pull request can change; "
                f"pass --{refused[0]}"
            )
        return _read(config.table, FILE_KEYS)
    except UsageError as failure:
        raise UsageError(f"{config.path}: {failure}") from None


def _read(
    source: Mapping[str, object], options: Mapping[str, _Option], prefix: str = ""
) -> dict[str, Any]:
    fields = {}
    for key, value in source.items():
        option = options[values.known(key, options, "option" if prefix else "key")]
        try:
            fields[option.field or key.replace("-", "_")] = option.read(value)
        except UsageError as failure:
            raise UsageError(f"{prefix}{key}: {failure}") from None
    return fields


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
