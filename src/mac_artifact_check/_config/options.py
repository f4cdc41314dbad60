"""Builds `Settings` from options, for the command line, the API and the action alike."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, get_args

from mac_artifact_check._config import values
from mac_artifact_check._config.file import ConfigFile, find_config
from mac_artifact_check._errors import UsageError
from mac_artifact_check._limits import Limits
from mac_artifact_check._settings import FailOn, RuntimeMode, Settings, SigningIntent


class Option(NamedTuple):
    read: Callable[[object], object]
    field: str = ""  # of Settings, where it is not the option's own name


_ANYWHERE = {
    "with": Option(values.texts, "companions"),
    "fetch-dependencies": Option(values.boolean),
    "baseline": Option(values.text),
    "partial": Option(values.boolean),
    "expect": Option(values.texts),
    "exclude": Option(values.texts),
    "min-macos": Option(values.macos),
    "max-macos": Option(partial(values.macos, upper=True)),
    "python": Option(values.pythons),
    "fail-on": Option(partial(values.choice, choices=get_args(FailOn))),
    "signing": Option(partial(values.choice, choices=get_args(SigningIntent))),
    "ignore": Option(values.ignores),
    "test-command": Option(values.text),
    "runtime-timeout": Option(values.seconds),
}
FILE_KEYS = _ANYWHERE | {
    "external-libraries": Option(values.texts),
    "required": Option(values.texts),
    "optional": Option(values.texts),
    "lockstep": Option(values.lockstep),
    "limits": Option(values.limits),
}
# A pull request can change the config file, so it may not start code or redirect credentials.
_NEVER_FROM_A_FILE = {
    "runtime": Option(partial(values.choice, choices=get_args(RuntimeMode))),
    **{f"{registry}-url": Option(values.text) for registry in ("pypi", "maven", "npm", "conda")},
    "cache-dir": Option(values.path),
    "jobs": Option(values.whole_number),
}
FLAGS = {
    **_ANYWHERE,
    **_NEVER_FROM_A_FILE,
    "limit": Option(values.limits, "limits"),
    "config": Option(values.text, "config_path"),
}


def build_settings(options: Mapping[str, object]) -> Settings:
    """The settings from the config file, overridden by `options`.

    Options are keyed by flag name. None or a blank value means that the option was not given.
    """
    given = read_flags(options, FLAGS)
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


def read_flags(options: Mapping[str, object], flags: Mapping[str, Option]) -> dict[str, Any]:
    """The values of the options that were given, by the name of their field in the settings."""
    return _read({key: value for key, value in options.items() if _is_given(value)}, flags, "--")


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
    source: Mapping[str, object], options: Mapping[str, Option], prefix: str = ""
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
