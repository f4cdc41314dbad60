"""What a user can choose about `fix`, beyond the settings of a check."""

from pathlib import Path
from typing import NamedTuple


class FixSettings(NamedTuple):
    out_dir: Path | None = None  # only a dry run can do without one
    libraries: tuple[Path, ...] = ()
    raise_min_macos: bool = False
    drop_signature: bool = False
    dry_run: bool = False
