"""Published artifacts, downloaded once and never committed."""

import hashlib
import os
from functools import cache
from pathlib import Path

import pytest
import requests
from packageurl import PackageURL
from packageurl.contrib.purl2url import get_download_url
from pypi_simple import PyPISimple

from tests.support.tools import unavailable

CACHE = Path.home() / ".cache" / "mac-artifact-check-tests"


@cache
def require_network():
    try:
        with PyPISimple() as index:
            index.get_project_page("macholib", timeout=20)
    except requests.RequestException as failure:
        unavailable(f"offline: {type(failure).__name__}")


def _url(purl):
    package = PackageURL.from_string(purl)
    if package.type != "pypi":
        return get_download_url(purl)
    with PyPISimple() as index:
        files = index.get_project_page(package.name).packages
    return next(file.url for file in files if file.filename == package.qualifiers["file_name"])


def _skip_if_large(size):
    """Keeps the README's test command quick. `.ci/run` and the scoring scripts take every file."""
    is_quick_run = "PYTEST_CURRENT_TEST" in os.environ and not os.getenv(
        "MAC_ARTIFACT_CHECK_TEST_ALL"
    )
    if is_quick_run and size > 20e6:
        pytest.skip("it needs a download of over 20 MB; set MAC_ARTIFACT_CHECK_TEST_ALL=1")


def fetch(purl, sha256):
    folder = CACHE / sha256
    if cached := next(folder.glob("*"), None):
        _skip_if_large(cached.stat().st_size)
        return cached
    require_network()
    url = _url(purl)
    with requests.get(url, timeout=300, stream=True) as reply:
        reply.raise_for_status()
        _skip_if_large(int(reply.headers.get("Content-Length", 0)))
        content = reply.content
    assert hashlib.sha256(content).hexdigest() == sha256, f"{purl} has changed"
    folder.mkdir(parents=True, exist_ok=True)
    partial = CACHE / f"{sha256}.{os.getpid()}.part"
    partial.write_bytes(content)
    name = PackageURL.from_string(purl).qualifiers.get("file_name", url.rsplit("/", 1)[1])
    return partial.replace(folder / name)
