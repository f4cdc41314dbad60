"""Points uv at the configured Python index."""

import os
import re
from urllib.parse import quote

from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.purl import Purl
from mac_artifact_check._sources.registry import mirror


def index_variables(settings: Settings) -> dict[str, str]:
    """The same index and credentials as for `pkg:pypi/…`."""
    if not (url := mirror(Purl("pypi", ""), settings)):
        return {}
    url = url if "://" in url else f"https://{url}"
    token, user, password = (
        quote(os.environ.get(f"MAC_ARTIFACT_CHECK_PYPI_{part}", "").strip(), safe="")
        for part in ("TOKEN", "USERNAME", "PASSWORD")
    )
    private = re.match(r"https://|http://(?:localhost|127\.0\.0\.1)[:/]", url)
    if private and "@" not in url and (token or user or password):
        url = url.replace("://", f"://{user or '__token__'}:{password or token}@", 1)
    return {"UV_DEFAULT_INDEX": url}
