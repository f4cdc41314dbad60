"""One repository's REST API, with bounded retries.

PyGithub carries the requests, but its own retries and object methods are not used: the first
repeat a POST, and `update_release` publishes a draft.
"""

import itertools
import json
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from time import sleep
from typing import Any, TypeVar
from urllib.parse import urljoin

from mac_artifact_check import __version__
from mac_artifact_check._clients.addresses import redact, same_origin
from mac_artifact_check._errors import SourceError
from mac_artifact_check._text import printable

Json = dict[str, Any]
T = TypeVar("T")

ATTEMPTS = 5
LONGEST_WAIT = 300  # seconds; a rate limit that lifts later than this is an error
_REDIRECTS = 5


class GitHubError(SourceError):
    """A request failed. `status` is 0 when there was no usable reply."""

    def __init__(
        self, message: str, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(printable(message))
        self.status = status
        self.headers = {name.lower(): value for name, value in (headers or {}).items()}

    @property
    def rate_limited(self) -> bool:
        return self.status == 429 or (
            self.status == 403
            and (
                "retry-after" in self.headers
                or self.headers.get("x-ratelimit-remaining") == "0"
                or "rate limit" in str(self).lower()
            )
        )

    @property
    def forbidden(self) -> bool:
        return self.status == 403 and not self.rate_limited

    def wait(self, attempt: int) -> float | None:
        """Seconds until another attempt could succeed, or None if none could."""
        if not self.rate_limited:
            return 2.0**attempt if self.status == 0 or (self.status or 0) >= 500 else None
        if (after := self.headers.get("retry-after", "")).isdecimal():
            return int(after)
        reset = self.headers.get("x-ratelimit-reset", "")
        if self.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            return max(int(reset) - time.time(), 0) + 1
        return 60 * (attempt + 1)


def retrying(operation: Callable[[], T]) -> T:
    """Repeat a whole operation, so that a write is never resent without the read before it."""
    for attempt in itertools.count():
        try:
            return operation()
        except GitHubError as failure:
            wait = failure.wait(attempt)
            if wait is None:
                raise
            # These carry no status, so that an enclosing `retrying` does not start again.
            if wait > LONGEST_WAIT:
                raise GitHubError(
                    f"{failure}; the rate limit lifts in {wait / 60:.0f} minutes"
                ) from None
            if attempt + 1 == ATTEMPTS:
                raise GitHubError(f"{failure}; gave up after {ATTEMPTS} attempts") from None
            sleep(wait)
    raise AssertionError


class Repository:
    """Paths are relative to /repos/OWNER/NAME. The token goes to no host but the API's."""

    def __init__(self, slug: str | None = None) -> None:
        from github import Auth, Consts, Github

        self.slug = (slug or os.environ.get("GITHUB_REPOSITORY", "")).strip()
        if not self.slug:
            raise GitHubError("no repository is named: set GITHUB_REPOSITORY to OWNER/REPO")
        if not re.fullmatch(r"\w[\w.-]*/(?!\.+$)[\w.-]+", self.slug, re.ASCII):
            raise GitHubError(f"{self.slug!r} is not a repository such as OWNER/REPO")
        self.token = os.environ.get("GITHUB_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]*", self.token):
            raise GitHubError("GITHUB_TOKEN holds characters that no token has")
        api = os.environ.get("GITHUB_API_URL", "").strip().rstrip("/") or Consts.DEFAULT_BASE_URL
        if not re.fullmatch(r"https?://[^/:@]+(:[0-9]{1,5})?(/.*)?", api):
            raise GitHubError("GITHUB_API_URL is not an address such as https://HOST/api/v3")
        self.url = f"{api}/repos/{self.slug}"
        self._requester = Github(
            base_url=api,
            auth=Auth.Token(self.token) if self.token else None,
            user_agent=f"mac-artifact-check/{__version__}",
            timeout=30,
            retry=None,
            seconds_between_requests=0,
            seconds_between_writes=0,
        ).requester

    def get(self, path: str) -> Json:
        return retrying(lambda: self.send("GET", path))

    def send(self, verb: str, path: str, body: Json | None = None) -> Json:
        """Make one attempt. Wrap it in `retrying`, with whatever it depends on."""
        return self._request(verb, f"/repos/{self.slug}{path}", body=body)[1] or {}

    def pages(self, path: str, *, under: str = "", **query: str) -> Iterator[Json]:
        """Every item of a list; `under` is its key where the reply wraps it."""
        for page in itertools.count(1):
            headers, reply = self._page(path, {**query, "per_page": 100, "page": page})
            items = reply.get(under) if isinstance(reply, dict) else reply
            if not isinstance(items, list):
                raise GitHubError(f"GitHub's reply for {self.slug}{path} is not a list")
            yield from items
            if not items or 'rel="next"' not in headers.get("link", ""):
                return

    @cached_property
    def login(self) -> str:
        """Whose token this is. An App's token, such as a workflow's, may not read /user."""
        viewer = {"query": "{viewer{login}}"}
        if user := self._if_allowed("GET", "/user"):
            return str(user["login"])
        with suppress(KeyError, TypeError):
            reply = self._if_allowed("POST", self._requester.graphql_url, viewer)
            return str(reply["data"]["viewer"]["login"]).removesuffix("[bot]") + "[bot]"
        return "github-actions[bot]"

    def _if_allowed(self, verb: str, url: str, body: Json | None = None) -> Any:
        try:
            return retrying(lambda: self._request(verb, url, body=body))[1]
        except GitHubError as failure:
            if failure.status is None:  # an outage: a guess could lead to a second comment
                raise
            return None

    def _page(self, path: str, query: Json) -> tuple[Json, Any]:
        return retrying(lambda: self._request("GET", f"/repos/{self.slug}{path}", query))

    def _request(
        self, verb: str, url: str, query: Json | None = None, body: Json | None = None
    ) -> tuple[Json, Any]:
        """The reply's headers and JSON. Only a 2xx status is a success."""
        request = f"{verb} {url}"
        for _ in range(_REDIRECTS):
            status, headers, reply = self._exchange(verb, url, query, body)
            # A renamed repository answers writes with 307, which PyGithub does not follow.
            target = urljoin(self.url, headers.get("location", ""))
            repeatable = status in (307, 308) or (status == 302 and verb == "GET")
            if not (repeatable and "location" in headers and same_origin(target, self.url)):
                break
            url, query = target, None
        if status >= 300:
            raise self._refusal(request, status, headers, reply if isinstance(reply, dict) else {})
        if isinstance(reply, str):
            raise GitHubError(f"the reply to {request} is not JSON: check GITHUB_API_URL")
        return headers, reply

    def _exchange(
        self, verb: str, url: str, query: Json | None, body: Json | None
    ) -> tuple[int, Json, Any]:
        try:
            status, headers, text = self._requester.requestJson(verb, url, query, input=body)
            is_json = text.startswith(("{", "["))
            return status, headers, json.loads(text) if is_json else text or None
        except (OSError, ValueError) as failure:  # no connection, or half a reply
            cause = type(failure).__name__
            raise GitHubError(f"GitHub did not answer {verb} {url} ({cause})", 0) from None
        except RuntimeError as failure:  # a 301 to another host, or a loop of them
            raise GitHubError(str(failure)) from None

    def _refusal(self, request: str, status: int, headers: Json, data: Json) -> GitHubError:
        said = [data.get("message"), *(e.get("message") for e in _errors(data))]
        if status < 400:
            target = redact(headers.get("location", "nowhere"))
            said.append(f"it redirects to {target}, so check GITHUB_API_URL and the repository")
        if wanted := headers.get("x-accepted-github-permissions"):
            said.append(f"it needs {wanted}" if status == 403 else "")
        if not self.token and status in (401, 403, 404):
            said.append("GITHUB_TOKEN is not set")
        reason = "; ".join(filter(None, said))
        message = f"GitHub answered {status} to {request}"
        return GitHubError(f"{message}: {reason}" if reason else message, status, headers)


def _errors(data: Json) -> list[Json]:
    return [error for error in data.get("errors") or () if isinstance(error, dict)]
