"""GET requests that retry, and that fail with one line which holds no secret."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from http.cookiejar import DefaultCookiePolicy
from ssl import SSLContext
from typing import Any, TypeVar
from urllib.parse import urljoin

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import AuthBase

from mac_artifact_check import __version__
from mac_artifact_check._clients.addresses import redact
from mac_artifact_check._errors import SourceError

CHUNK_BYTES = 1 << 18
PAUSE_SECONDS = 0.5  # before the first retry; it doubles each time
_RETRIES = 4
_LONGEST_PAUSE_SECONDS = 60
_TIMEOUT_SECONDS = (15, 60)  # to connect; between two reads

_T = TypeVar("_T")
_per_thread = threading.local()
_loading_certificates = threading.Lock()


class HttpError(SourceError):
    """The server answered, and the answer was no."""

    def __init__(self, message: str, status: int = 0, headers: Mapping[str, str] | None = None):
        super().__init__(message)
        self.status, self.headers = status, headers or {}


class DroppedError(SourceError):
    """A reply began and did not end, so asking again may help."""


class Bearer(AuthBase):
    """A token, given as `auth` because ~/.netrc would replace a plain header."""

    def __init__(self, token: str) -> None:
        self._token = token.strip()

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


class _Retry(urllib3.Retry):
    def get_backoff_time(self) -> float:
        return PAUSE_SECONDS * 2.0 ** (len(self.history) - 1)

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return min(super().parse_retry_after(retry_after), _LONGEST_PAUSE_SECONDS)
        except urllib3.exceptions.InvalidHeader:
            return 0


class _Adapter(HTTPAdapter):
    """Loads the trusted certificates once. urllib3 would parse them again for each connection."""

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        super().cert_verify(conn, url, verify, cert)  # type: ignore[no-untyped-call]
        if conn.ca_certs and not conn.proxy:  # a proxy's own certificate is checked by `ca_certs`
            with _loading_certificates:
                conn.conn_kw["ssl_context"] = _trusting(conn.ca_certs)
            conn.ca_certs = None


@cache
def _trusting(certificates: str) -> SSLContext:
    context = urllib3.util.create_urllib3_context()
    context.load_verify_locations(certificates)
    return context


def _refuse_downgrade(reply: requests.Response, **_: Any) -> None:
    if reply.is_redirect and reply.url.startswith("https:"):
        target = urljoin(reply.url, reply.headers["location"])
        if not target.startswith("https:"):
            raise SourceError(f"{redact(reply.url)} redirects to {redact(target)}, not to https")


def _session() -> requests.Session:
    session: requests.Session | None = getattr(_per_thread, "session", None)
    if session is None:
        session = _per_thread.session = requests.Session()
        session.headers["User-Agent"] = f"mac-artifact-check/{__version__}"
        session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=()))
        session.hooks["response"].append(_refuse_downgrade)
        retry = _Retry(
            _RETRIES,
            connect=2,
            other=0,
            status_forcelist=(408, 429, 500, 502, 503, 504, *range(520, 525)),
            raise_on_status=False,
        )
        for scheme in ("https://", "http://"):
            session.mount(scheme, _Adapter(max_retries=retry))
    return session


def cause(failure: BaseException) -> str:
    """Why a request failed. The libraries' own messages repeat addresses and headers."""
    if isinstance(failure, requests.TooManyRedirects):
        return "too many redirects"
    if isinstance(failure, ValueError):
        return "the address or its credentials are malformed"
    link: BaseException | None = failure
    while link:
        if isinstance(link, TimeoutError):
            return "timed out"
        if isinstance(link, OSError) and isinstance(link.strerror, str):
            return link.strerror
        link = link.__cause__ or link.__context__
    return "the connection was dropped"


@contextmanager
def get(
    url: str, *, auth: AuthBase | None = None, headers: Mapping[str, str] | None = None
) -> Iterator[requests.Response]:
    """A successful reply, its body unread. `auth` follows no redirect to another host or port."""
    shown = redact(url)
    try:
        reply = _session().get(
            url, auth=auth, headers=dict(headers or {}), stream=True, timeout=_TIMEOUT_SECONDS
        )
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as failure:
        reason = cause(failure)
        raise SourceError(f"could not fetch {shown}: {reason}") from None
    with reply:
        if (status := reply.status_code) != HTTPStatus.OK:
            phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
            raise HttpError(
                f"could not fetch {shown}: HTTP {status}{phrase}", status, reply.headers
            )
        try:
            yield reply
        except (requests.RequestException, urllib3.exceptions.HTTPError) as failure:
            raise DroppedError(f"could not fetch {shown}: {cause(failure)}") from None


def marks_its_end(reply: requests.Response) -> bool:
    """Whether a cut in the body would be noticed. Otherwise the body ends with the connection."""
    chunked = "chunked" in reply.headers.get("Transfer-Encoding", "").lower()
    return chunked or "Content-Length" in reply.headers


def cut_short(url: str) -> DroppedError:
    return DroppedError(f"could not fetch {redact(url)}: the page was cut short")


def retry_drops(attempt: Callable[[], _T]) -> _T:
    """Start again when a body is cut short, which urllib3's retries do not cover."""
    for number in range(_RETRIES):
        try:
            return attempt()
        except DroppedError:
            time.sleep(PAUSE_SECONDS * 2**number)
    return attempt()
