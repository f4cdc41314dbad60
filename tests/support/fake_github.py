"""A stateful stand-in for the GitHub repository `o/r`, with the real one's traps."""

import hashlib
import itertools
import re
from urllib.parse import quote

from tests.support.fake_github_http import Reply, Server

TOKEN = "ghs_workflowToken"  # an App's token, as GITHUB_TOKEN is
FORK_TOKEN = "ghs_readOnlyToken"
USER_TOKEN = "ghp_personalToken"
OTHER_APP_TOKEN = "ghs_otherAppToken"
LOGINS = {
    TOKEN: "github-actions[bot]",
    FORK_TOKEN: "github-actions[bot]",
    USER_TOKEN: "maintainer",
    OTHER_APP_TOKEN: "releaser[bot]",
}
NOT_FOUND = Reply(404, {"message": "Not Found"})
FORBIDDEN = Reply(
    403,
    {"message": "Resource not accessible by integration"},
    {"x-accepted-github-permissions": "pull_requests=write"},
)


def _too_long(limit):
    error = {"field": "body", "message": f"body is too long (maximum is {limit} characters)"}
    return Reply(422, {"message": "Validation Failed", "errors": [error]})


def _digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class FakeGitHub:
    """`api` answers REST calls; `storage`, on another port, serves what `api` redirects to."""

    def __init__(self):
        self.comments, self.releases, self.artifacts, self.pulls = [], [], [], []
        self.blobs = {}
        self.redirect_assets = True
        self.latest = None
        self._ids = itertools.count(1000)
        self.api = Server(self._route)
        self.storage = Server(lambda request: self.blobs.get(request.path, NOT_FOUND))

    def close(self):
        self.api.close()
        self.storage.close()

    def environment(self, token=TOKEN):
        return {
            "GITHUB_API_URL": self.api.url,
            "GITHUB_SERVER_URL": self.api.url,
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_TOKEN": token,
        }

    def _add(self, collection, **fields):
        collection.append({"id": next(self._ids), **fields})
        return collection[-1]

    def add_comment(self, number, body, login="someone"):
        return self._add(self.comments, issue=number, body=body, user=login and {"login": login})

    def add_pull(self, number, sha, *, owner="o", repository_id=1, branch="topic"):
        head = {"sha": sha, "label": f"{owner}:{branch}", "repo": {"id": repository_id}}
        return self._add(self.pulls, number=number, head=head, state="open")

    def add_release(self, tag, files=None, **fields):
        defaults = {"name": None, "body": None, "draft": False, "prerelease": False}
        release = self._add(self.releases, tag_name=tag, assets=[], **{**defaults, **fields})
        for name, content in (files or {}).items():
            self.add_asset(release, name, content)
        return release

    def add_asset(self, release, name, content, **fields):
        """Replaces an asset of the same name, as `gh release upload --clobber` does."""
        release["assets"] = [asset for asset in release["assets"] if asset["name"] != name]
        fields = {"state": "uploaded", "digest": _digest(content), "size": len(content), **fields}
        asset = self._add(release["assets"], name=name, **fields)
        asset["url"] = f"{self.api.url}/repos/o/r/releases/assets/{asset['id']}"
        self.blobs[f"/{asset['id']}"] = Reply(200, content)
        return asset

    def add_artifact(self, run, name, content, *, zipped=True, **fields):
        fields = {"expired": False, "digest": _digest(content), **fields}
        artifact = self._add(
            self.artifacts, run=run, name=name, size_in_bytes=len(content), **fields
        )
        file_name = quote(f"{name}.zip" if zipped else name)
        headers = {
            "content-type": "application/zip" if zipped else "application/octet-stream",
            "content-disposition": f"attachment; filename*=UTF-8''{file_name}",
        }
        self.blobs[f"/{artifact['id']}"] = Reply(200, content, headers)
        return artifact

    def _route(self, request):
        if request.token and request.token not in LOGINS:
            return Reply(401, {"message": "Bad credentials"})
        if request.path == "/user":
            personal = request.token == USER_TOKEN
            return Reply(200, {"login": LOGINS[USER_TOKEN]}) if personal else FORBIDDEN
        if request.path == "/graphql":
            return Reply(200, {"data": {"viewer": {"login": LOGINS[request.token]}}})
        if request.verb != "GET" and not self._can_write(request):
            return FORBIDDEN
        for pattern, handler in {
            r"GET /issues/(\d+)/comments": self._list_comments,
            r"POST /issues/(\d+)/comments": self._post_comment,
            r"(?:PATCH|DELETE) /issues/comments/(\d+)": self._change_comment,
            r"GET /pulls": self._list_pulls,
            r"GET /pulls/(\d+)": lambda _, number: self._one(self.pulls, number=int(number)),
            r"GET /releases": lambda request: self._page(request, self._visible(request)[::-1]),
            r"GET /releases/tags/(.+)": self._release_by_tag,
            r"GET /releases/(\d+)": lambda request, n: self._one(self._visible(request), id=int(n)),
            r"PATCH /releases/(\d+)": self._edit_release,
            r"GET /releases/(\d+)/assets": self._list_assets,
            r"GET /releases/assets/(\d+)": self._download_asset,
            r"GET /actions/runs/(\d+)/artifacts": self._list_artifacts,
            r"GET /actions/artifacts/(\d+)/zip": self._download_artifact,
        }.items():
            pattern = pattern.replace(" ", " /repos/o/r")
            if match := re.fullmatch(pattern, f"{request.verb} {request.path}"):
                return handler(request, *match.groups())
        return NOT_FOUND

    @staticmethod
    def _can_write(request):
        return request.token not in (None, FORK_TOKEN)

    @staticmethod
    def _where(items, **fields):
        return [item for item in items if all(item[k] == v for k, v in fields.items())]

    def _one(self, items, **fields):
        return next((Reply(200, item) for item in self._where(items, **fields)), NOT_FOUND)

    def _page(self, request, items, under=None):
        size = min(int(request.query.get("per_page", 30)), 100)
        page = int(request.query.get("page", 1))
        part = items[(page - 1) * size : page * size]
        link = f'<{self.api.url}{request.path}?per_page={size}&page={page + 1}>; rel="next"'
        body = {"total_count": len(items), under: part} if under else part
        return Reply(200, body, {"link": link} if page * size < len(items) else {})

    def _list_comments(self, request, number):
        return self._page(request, self._where(self.comments, issue=int(number)))

    def _post_comment(self, request, number):
        if not self._where(self.pulls, number=int(number)):
            return NOT_FOUND
        if len(request.json["body"]) > 65_536:
            return _too_long(65_536)
        comment = self.add_comment(int(number), request.json["body"], LOGINS[request.token])
        return Reply(201, comment)

    def _change_comment(self, request, number):
        for comment in self._where(self.comments, id=int(number)):  # anyone's, as on GitHub
            if request.verb == "DELETE":
                self.comments.remove(comment)
                return Reply(204, b"")
            if len(request.json["body"]) > 65_536:
                return _too_long(65_536)
            comment["body"] = request.json["body"]
            return Reply(200, comment)
        return NOT_FOUND

    def _list_pulls(self, request):
        label = request.query["head"]
        pulls = self._where(self.pulls, state=request.query["state"])
        return self._page(request, [pull for pull in pulls if pull["head"]["label"] == label])

    def _visible(self, request):
        return [r for r in self.releases if self._can_write(request) or not r["draft"]]

    def _release_by_tag(self, _, tag):
        return self._one(self.releases, tag_name=tag, draft=False)

    def _edit_release(self, request, number):
        [release] = self._where(self.releases, id=int(number))
        change = dict(request.json)
        if release.get("changes_workflows"):
            return NOT_FOUND
        if len(change.get("body", "")) > 125_000:
            return _too_long(125_000)
        if release["draft"]:
            change.setdefault("tag_name", "untagged-0123456789abcdef")
            if change.get("draft") is False and change.pop("make_latest", "true") == "true":
                self.latest = release
        release.update(change)
        return Reply(200, release)

    def _list_assets(self, request, number):
        [release] = self._where(self.releases, id=int(number))
        return self._page(request, release["assets"])

    def _download_asset(self, request, number):
        assets = [asset for release in self._visible(request) for asset in release["assets"]]
        for asset in self._where(assets, id=int(number)):
            if request.headers.get("accept") != "application/octet-stream":
                return Reply(200, asset)
            return self._redirect(number) if self.redirect_assets else self.blobs[f"/{number}"]
        return NOT_FOUND

    def _list_artifacts(self, request, run):
        return self._page(request, self._where(self.artifacts, run=int(run)), "artifacts")

    def _download_artifact(self, request, number):
        [artifact] = self._where(self.artifacts, id=int(number))
        if not request.token:
            return Reply(401, {"message": "Requires authentication"})
        if artifact["expired"]:
            return Reply(410, {"message": "Artifact has expired"})
        return self._redirect(number)

    def _redirect(self, number):
        return Reply(302, b"", {"location": f"{self.storage.url}/{number}?sig=secret"})
