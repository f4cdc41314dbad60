"""Reads the text tables in data/."""

from pathlib import Path

_DATA = Path(__file__).with_name("data")


def read_lines(name: str) -> list[str]:
    """A table's rows. Its comments and its rows are parted by the first blank line."""
    return (_DATA / name).read_text(encoding="utf-8").partition("\n\n")[2].splitlines()


def read_pairs(name: str) -> dict[str, str]:
    """The rest of each row, by the row's first word."""
    rows = (line.partition(" ") for line in read_lines(name))
    return {key: value.strip() for key, _, value in rows}
