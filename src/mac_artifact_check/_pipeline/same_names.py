"""Gives different files of one name the ids that tell a reader which is which."""

from collections import defaultdict
from collections.abc import Mapping


def ids_by_path(places: Mapping[str, str]) -> dict[str, str]:
    """From ids and the paths where their files were found, the new ids of those that share a name.

    A new id is the end of the path, with as few folders as it takes.
    """
    by_name: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for artifact, place in places.items():
        parts = place.replace("\\", "/").split("/")
        by_name[parts[-1]][artifact] = parts
    ids: dict[str, str] = {}
    for files in (each for each in by_name.values() if len(each) > 1):
        for length in range(2, max(map(len, files.values())) + 1):
            ends = {artifact: "/".join(parts[-length:]) for artifact, parts in files.items()}
            if len(set(ends.values())) == len(files):
                ids |= ends
                break
    return ids
