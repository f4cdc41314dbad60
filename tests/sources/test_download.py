import gzip
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import requests

from mac_artifact_check._clients import http
from mac_artifact_check._errors import LimitError, SourceError
from mac_artifact_check._limits import Limits
from mac_artifact_check._sources.download import download
from tests.sources.helpers import failure, fetched, names, sha256
from tests.support.registry import Registry, Reply

BODY = bytes(range(256)) * 4096
PINNED = f"#sha256={sha256(BODY)}"


@pytest.fixture
def url(registry):
    return registry.serve("/a.whl", BODY)


def stored(settings):
    return [path for path in settings.cache_dir.rglob("*") if path.is_file()]


def test_a_download_has_no_modes(url, settings):
    [file] = fetched(url, settings)
    assert (file.path.read_bytes(), *file[1:4]) == (BODY, "a.whl", sha256(BODY), False)


@pytest.mark.parametrize(
    "mishaps",
    [
        (500, 502, 503),
        (429,),
        (Reply(status=429, headers={"Retry-After": "soon"}),),
        ("drop", 503, "drop"),
    ],
)
def test_passing_trouble_is_retried(mishaps, url, registry, settings):
    registry.fail("/a.whl", *mishaps)
    assert fetched(url, settings)[0].path.read_bytes() == BODY
    assert registry.hits("/a.whl") == len(mishaps) + 1


def test_a_long_retry_after_is_cut_short(url, registry, settings, monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    registry.fail("/a.whl", Reply(status=429, headers={"Retry-After": "86400"}))
    assert names(url, settings) == ["a.whl"]
    assert pauses == [60]


@pytest.mark.parametrize(
    ("mishap", "attempts", "message"),
    [(503, 5, "HTTP 503 Service Unavailable"), (403, 1, "HTTP 403"), ("drop", 5, "was dropped")],
)
def test_lasting_trouble_is_one_line_with_no_secret(
    mishap, attempts, message, url, registry, settings
):
    registry.fail("/a.whl", *[mishap] * 30)
    error = failure(url.replace("//", "//me:secret@") + "?signature=secret", settings)
    assert message in error and url in error and "secret" not in error
    assert (registry.hits("/a.whl"), stored(settings)) == (attempts, [])


def test_a_server_that_is_down(settings):
    with Registry() as stopped:
        pass
    error = failure(f"{stopped.url}/a.whl?token=secret", settings)
    assert error == f"could not fetch {stopped.url}/a.whl: Connection refused"


def test_a_wrong_digest_is_refused_and_not_kept(url, settings):
    assert "does not match its published sha256" in failure(f"{url}#sha256={'0' * 64}", settings)
    assert stored(settings) == []


def test_a_verified_file_is_fetched_once_unless_the_copy_is_spoilt(url, registry, settings):
    [file] = fetched(url + PINNED, settings)
    assert fetched(url + PINNED, settings) == [file] and registry.hits("/a.whl") == 1
    for hits, path in enumerate(stored(settings), 2):
        path.write_bytes(b"spoilt")
        assert fetched(url + PINNED, settings)[0].path.read_bytes() == BODY
        assert registry.hits("/a.whl") == hits


def test_an_address_with_no_digest_is_never_stale(url, registry, settings):
    [old] = fetched(url, settings)
    registry.serve("/a.whl", b"new")
    [new] = fetched(url, settings)
    assert (old.path.read_bytes(), new.path.read_bytes()) == (BODY, b"new")


def test_threads_and_processes_share_a_cache(url, settings):
    code = (
        "import sys; from mac_artifact_check._settings import Settings as S;"
        "from mac_artifact_check._sources.specs import resolve;"
        "resolve(sys.argv[1], S(cache_dir=sys.argv[2])).files[0].fetch()"
    )
    command = [sys.executable, "-c", code, url + PINNED, settings.cache_dir]
    others = [subprocess.Popen(command) for _ in range(2)]
    with ThreadPoolExecutor(8) as pool:
        bodies = pool.map(lambda _: fetched(url + PINNED, settings)[0].path.read_bytes(), range(16))
        assert set(bodies) == {BODY}
    assert [other.wait() for other in others] == [0, 0]
    assert len(stored(settings)) == 2  # the file and its key


def test_where_the_cache_is(url, settings, tmp_path, monkeypatch):
    unset = replace(settings, cache_dir=None)
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert fetched(url, unset)[0].path.is_relative_to(tmp_path / "mac-artifact-check")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert fetched(url, unset)[0].path.read_bytes() == BODY
    monkeypatch.setenv("MAC_ARTIFACT_CHECK_CACHE", str(tmp_path / "chosen"))
    assert fetched(url, unset)[0].path.is_relative_to(tmp_path / "chosen")
    monkeypatch.setenv("MAC_ARTIFACT_CHECK_CACHE", str(tmp_path / "file"))
    assert "as the cache: Not a directory" in failure(url, unset)


@pytest.mark.parametrize("sized", [True, False])
def test_the_size_limit(sized, registry, settings):
    url = registry.serve("/a.whl", BODY, sized=sized)
    small = replace(settings, limits=Limits(file_bytes=1000))
    assert "--limit file-bytes" in failure(url, small, LimitError)
    assert stored(settings) == []


def test_credentials_follow_no_redirect_to_another_port(registry, elsewhere, settings):
    registry.serve("/first", "", {"Location": "/second"}, status=302)
    registry.serve("/second", "", {"Location": elsewhere.serve("/a.whl", BODY)}, status=302)
    download(f"{registry.url}/first", "a.whl", settings, auth=http.Bearer("secret"))
    assert [sent for _, sent in registry.requests] == ["Bearer secret"] * 2
    assert names(registry.url.replace("//", "//me:secret@") + "/first", settings) == ["a.whl"]
    assert elsewhere.requests == [("/a.whl", None)] * 2


def test_a_malformed_token_is_not_printed(url, settings):
    with pytest.raises(SourceError, match="malformed") as raised:
        download(url, "a.whl", settings, auth=http.Bearer("sec\nret"))
    assert "sec" not in str(raised.value)


def test_https_may_not_redirect_to_http(registry):
    reply = requests.Response()
    reply.status_code, reply.url = 302, registry.url.replace("http:", "https:")
    reply.headers["Location"] = registry.url
    with pytest.raises(SourceError, match="not to https"):
        http._refuse_downgrade(reply)


def test_an_archive_labelled_as_encoded_is_kept_as_it_is(registry, settings):
    packed = gzip.compress(b"tar")
    url = registry.serve("/a.tar.gz", packed, {"Content-Encoding": "gzip"})
    assert fetched(url, settings)[0].path.read_bytes() == packed


@pytest.mark.parametrize(
    ("served", "name"),
    [
        ('filename="../../../a b.jar"', "a b.jar"),
        ("filename*=UTF-8''caf%C3%A9%0A%1B.jar", "café__.jar"),
        ('filename=".."', "download"),
        (f'filename="{"x" * 999}.jar"', "x" * 236 + ".jar"),
    ],
    ids=["climbing", "control", "dots", "long"],
)
def test_a_served_name_stays_in_the_cache(served, name, registry, settings):
    url = registry.serve("/get", BODY, {"Content-Disposition": f"attachment; {served}"})
    [file] = fetched(url, settings)
    assert file.name == name and file.path.resolve().is_relative_to(settings.cache_dir)


def test_what_is_no_download(registry, settings, monkeypatch):
    login = registry.serve("/tool", "\n<!doctype html>", {"Content-Type": "text/html; a=b"})
    assert "a web page" in failure(login, settings)
    assert "64 hex digits" in failure(f"{login}#sha256=abc", settings)
    loop = registry.serve("/loop", "", {"Location": "/loop"}, status=302)
    assert "too many redirects" in failure(loop, settings)
    assert "malformed" in failure("https://", settings)
    monkeypatch.setattr("mac_artifact_check._sources.url.is_loopback", lambda url: False)
    assert "plain http" in failure(login, settings)


@pytest.mark.parametrize("progress", [True, False])
def test_progress_is_drawn_only_when_asked_for(progress, registry, settings, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    fetched(registry.serve("/[bold]a.whl", BODY), replace(settings, progress=progress))
    out, err = capsys.readouterr()
    assert (out, "[bold]a.whl" in err) == ("", progress)
