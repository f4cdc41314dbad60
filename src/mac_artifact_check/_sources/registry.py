"""What the package registries share: choosing a mirror, and keeping credentials to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

from requests import Response
from requests.auth import AuthBase, HTTPBasicAuth

from mac_artifact_check._clients import http
from mac_artifact_check._clients.addresses import is_loopback, redact, same_origin
from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import safe_name
from mac_artifact_check._sources.download import Digest, download
from mac_artifact_check._sources.purl import Purl
from mac_artifact_check._sources.resolution import LocalFile, SourceFile

MIRROR_VARIABLES = {
    "pypi": ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"),
    "maven": ("MVNW_REPOURL",),
    "npm": ("NPM_CONFIG_REGISTRY", "npm_config_registry"),
    "conda": ("CONDA_CHANNEL_ALIAS",),
}


class Page(NamedTuple):
    body: bytes
    url: str  # after redirects
    content_type: str


def mirror(purl: Purl, settings: Settings) -> str | None:
    """The repository that the user named, if any."""
    named = (
        purl.qualifiers.get("repository_url"),
        getattr(settings, f"{purl.type}_url"),
        *map(os.environ.get, MIRROR_VARIABLES[purl.type]),
    )
    return next((url.strip() for url in named if url and url.strip()), None)


class Registry:
    def __init__(self, kind: str, named: str | None, public: str, settings: Settings) -> None:
        self._settings, self._variables = settings, f"MAC_ARTIFACT_CHECK_{kind.upper()}"
        url = named or public
        url = url if "://" in url else f"https://{url}"  # package URLs often leave the scheme out
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise SourceError(f"{redact(url)} is not a repository's http(s) address") from None
        host = parts.netloc.rpartition("@")[2]
        self.url = f"{parts.scheme}://{host}{parts.path.rstrip('/')}/"
        self._auth: AuthBase | None = None
        if parts.username is not None:
            self._auth = HTTPBasicAuth(
                *map(unquote_to_bytes, (parts.username, parts.password or ""))
            )
        elif not same_origin(self.url, public):
            self._auth = self._credentials_from_environment()

    def __str__(self) -> str:
        return redact(self.url)

    def _credentials_from_environment(self) -> AuthBase | None:
        token, user, password = (
            os.environ.get(f"{self._variables}_{part}", "").strip()
            for part in ("TOKEN", "USERNAME", "PASSWORD")
        )
        if not (token or user or password):
            return None
        if self.url.startswith("http:") and not is_loopback(self.url):
            raise SourceError(f"{self._variables}_* credentials need https, which {self} is not")
        if user or not token:
            return HTTPBasicAuth(os.fsencode(user), os.fsencode(password or token))
        return http.Bearer(token)

    def _auth_for(self, url: str) -> AuthBase | None:
        """The credentials, if the address is the repository's own. An index may link anywhere."""
        return self._auth if same_origin(url, self.url) else None

    @contextmanager
    def open(self, path: str, accept: str = "*/*") -> Iterator[Response | None]:
        """The reply for a path under the repository, or None if there is nothing there."""
        try:
            with http.get(self.url + path, auth=self._auth, headers={"Accept": accept}) as reply:
                yield reply
                return
        except http.HttpError as refusal:
            if refusal.status == HTTPStatus.UNAUTHORIZED:
                hint = f"check {self._variables}_USERNAME and _PASSWORD, or _TOKEN"
                raise http.HttpError(f"{refusal}; {hint}", refusal.status) from None
            if refusal.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                raise
        yield None

    def has(self, path: str) -> bool:
        with self.open(path) as reply:
            return reply is not None

    def read(self, path: str, accept: str = "*/*") -> Page | None:
        def attempt() -> Page | None:
            with self.open(path, accept) as reply:
                if reply is None:
                    return None
                body = bytearray()
                for chunk in reply.iter_content(http.CHUNK_BYTES):
                    body += chunk
                    self._settings.limits.enforce("read_bytes", len(body), redact(self.url + path))
                page = Page(bytes(body), reply.url, reply.headers.get("Content-Type", "").lower())
                if _is_unfinished_html(page, http.marks_its_end(reply)):
                    raise http.cut_short(reply.url)
                return page

        return http.retry_drops(attempt)

    @contextmanager
    def parsing(self, path: str) -> Iterator[None]:
        """Around code that takes a page to have the documented shape."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError):
            shown = redact(self.url + path)
            raise SourceError(f"{shown} is not in this registry's format") from None

    def source_file(
        self,
        link: str,
        name: str,
        digest: Digest | None,
        *,
        project: str,
        version: str,
        classifier: str = "",
        size: int | None = None,
        has_modes: bool = True,
    ) -> SourceFile:
        url, name = urljoin(self.url, link), safe_name(name)

        def fetch() -> list[LocalFile]:
            auth = self._auth_for(url)
            got = download(url, name, self._settings, digest=digest, size=size, auth=auth)
            return [LocalFile(got.path, name, got.sha256, has_modes, project, version, classifier)]

        return SourceFile(
            name, fetch, digest.hex if digest and digest.algorithm == "sha256" else None
        )


def _is_unfinished_html(page: Page, end_is_marked: bool) -> bool:
    """Whether an HTML page was cut short. Unlike JSON, it would still parse, with fewer files."""
    text = page.body.lower() if "html" in page.content_type else b""
    if b"</html>" in text or b"</body>" in text:
        return False
    inside_a_tag = text.rfind(b"<") > text.rfind(b">") or text.rfind(b"<a ") > text.rfind(b"</a")
    # HTML may leave its closing tags out, so their absence counts only if nothing else can tell.
    return inside_a_tag or (b"<html" in text and not end_is_marked)


def unverified(name: str) -> str:
    return f"{safe_name(name)} has no published digest, so its download could not be verified"
