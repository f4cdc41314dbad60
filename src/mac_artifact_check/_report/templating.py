"""The Jinja2 environment that the formats share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, Template

from mac_artifact_check import __version__
from mac_artifact_check._report.fix_hint import advice, fix_line
from mac_artifact_check._report.shown import is_quotation
from mac_artifact_check._text import count, upper_first

_TEMPLATES = Path(__file__).parents[1] / "_templates"


def clip(text: str, longest: int = 2000) -> str:
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def load_template(
    name: str, finalize: Callable[[Any], Any] | None = None, **filters: Callable[..., Any]
) -> Template:
    """A template, from the cache of compiled ones if that is usable."""
    try:
        cache = FileSystemBytecodeCache(pattern=f"mac-artifact-check-{__version__}-%s")
        return _load(name, finalize, filters, cache)
    except Exception:  # a full disk, another user's folder or a damaged file, which raises anything
        return _load(name, finalize, filters, None)


def _load(
    name: str,
    finalize: Callable[[Any], Any] | None,
    filters: dict[str, Callable[..., Any]],
    cache: FileSystemBytecodeCache | None,
) -> Template:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        bytecode_cache=cache,
        autoescape=name.endswith(".html.j2"),
        undefined=StrictUndefined,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # a template is rendered once, so compiling it is most of its cost
    )
    environment.filters.update(filters, counted=count, clip=clip, upper_first=upper_first)
    shared = {"version": __version__, "is_quotation": is_quotation}
    shared |= {"advice": advice, "fix_line": fix_line}
    return environment.get_template(name, globals=shared)
