"""Starts libFuzzer on a function, from seeds that are made on the spot."""

import gc
import inspect
import sys
import tempfile
from pathlib import Path


def fuzz(function, seeds, flags, covering):
    """Only code in a file or folder named in `covering` guides it, as the rest would slow it."""
    import atheris

    for each in filter(inspect.isfunction, gc.get_objects()):
        if not set(covering).isdisjoint(Path(each.__code__.co_filename).parts):
            atheris.instrument_func(each)
    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(seeds):
            Path(folder, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], "-timeout=30", *flags, folder], function)
        atheris.Fuzz()
