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
    if given:
        table = _read_table(Path(given))
        if table is None:
            raise UsageError(f"{given} has no [tool.{NAME}] table")
        return ConfigFile(given, table)
    for path in (Path(f"{NAME}.toml"), Path(_PYPROJECT)):
        if path.is_file() and (table := _read_table(path)) is not None:
            return ConfigFile(path.name, table)
    return None


def _read_table(path: Path) -> dict[str, Any] | None:
    document = _read_toml(path)
    if path.name != _PYPROJECT and "tool" not in document:
        return document
    tools = document.get("tool")
    for name, table in tools.items() if isinstance(tools, dict) else ():
        if name.lower().replace("_", "-") == NAME:
            if name != NAME or not isinstance(table, dict):
                raise UsageError(f"{path}: tool.{name} must be a table spelled [tool.{NAME}]")
            return table
    if path.name != _PYPROJECT:
        raise UsageError(f"{path} has no [tool.{NAME}] table")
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
