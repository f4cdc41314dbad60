"""Finds the config file and reads our table from it."""

from pathlib import Path
from typing import Any, NamedTuple

from mac_artifact_check._errors import UsageError

NAME = "mac-artifact-check"
_PYPROJECT = "pyproject.toml"


class ConfigFile(NamedTuple):
    path: str
    table: dict[str, Any]


def find_config(given: str | None) -> ConfigFile | None:
    """The file that was named, or else the first in the working directory that has settings."""
    present = (name for name in (f"{NAME}.toml", _PYPROJECT) if Path(name).is_file())
    if not (name := given or next(present, None)):
        return None
    table = _our_table(Path(name))
    if table is None and (given or name != _PYPROJECT):
        raise UsageError(f"{name} has no [tool.{NAME}] table")
    return None if table is None else ConfigFile(name, table)


def _our_table(path: Path) -> dict[str, Any] | None:
    document = _read_toml(path)
    if path.name != _PYPROJECT and "tool" not in document:
        return document
    tools = document.pop("tool", None)
    for name, table in tools.items() if isinstance(tools, dict) else ():
        if name.lower().replace("_", "-") != NAME:
            continue
        if name != NAME or not isinstance(table, dict):
            raise UsageError(f"{path}: tool.{name} must be a table spelled [tool.{NAME}]")
        if path.name == f"{NAME}.toml" and document:
            raise UsageError(f"{path}: {next(iter(document))} belongs under [tool.{NAME}]")
        return table
    return None


def _read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        # As a float, macOS 15.10 would be 15.1.
        return tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=str)
    except OSError as failure:
        raise UsageError(f"cannot read the config {path}: {failure.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8, which TOML requires; save it as UTF-8") from None
    except (ValueError, RecursionError) as failure:
        raise UsageError(f"{path} is not valid TOML: {failure}") from None
