"""Outside programs that some tests need."""

import os
import shutil

import pytest


def unavailable(reason):
    """Skip the test, unless this run has promised to have everything."""
    if os.environ.get("MAC_ARTIFACT_CHECK_TEST_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


def need(program):
    return shutil.which(program) or unavailable(f"{program} is not installed")
