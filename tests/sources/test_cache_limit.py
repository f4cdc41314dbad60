import os
from dataclasses import replace

from mac_artifact_check._limits import Limits
from mac_artifact_check._sources.cache import trim_cache
from mac_artifact_check._sources.specs import resolve


def fetch(name, settings):
    return resolve(f"pkg:pypi/{name}", settings).files[0].fetch()[0].path


def test_the_longest_unused_files_go_first_and_other_files_stay(registry, settings):
    paths = {}
    for age, name in enumerate("abc"):
        registry.add_pypi(f"{name}-1-py3-none-any.whl", name.encode() * 10_000)
        paths[name] = fetch(name, settings)
        os.utime(paths[name], (age, age))
    fetch("a", settings)
    theirs = settings.cache_dir / "files" / "photos" / "cat.jpg"
    theirs.parent.mkdir()
    theirs.write_bytes(bytes(50_000))
    os.utime(theirs, (0, 0))

    trim_cache(replace(settings, limits=Limits(cache_bytes=25_000)))

    assert [name for name, path in paths.items() if path.parent.exists()] == ["a", "c"]
    assert theirs.exists()
    assert fetch("b", settings).read_bytes() == b"b" * 10_000
