from dataclasses import replace

import pytest
from moto.server import ThreadedMotoServer

from mac_artifact_check._clients import s3
from mac_artifact_check._errors import LimitError, SourceError
from mac_artifact_check._limits import Limits
from mac_artifact_check._sources.specs import resolve
from tests.sources.helpers import failure, fetched, names, sha256

KEYS = ("v1.2/", "v1.2/a é.whl", "v1.2/deep/b.jar", "v1.20/c.whl")


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def client(endpoint, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    client = s3.client()
    client.create_bucket(Bucket="builds")
    for key in KEYS:
        client.put_object(Bucket="builds", Key=key, Body=b"x")
    return client


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("v1.2/a é.whl", ["a é.whl"]),
        ("v1.2", ["a é.whl", "b.jar"]),
        ("v1.2/", ["a é.whl", "b.jar"]),
        ("v1.", ["a é.whl", "b.jar", "c.whl"]),
        ("v1*/**/*.whl", ["a é.whl", "c.whl"]),
    ],
)
def test_keys_folders_prefixes_and_globs(key, expected, client, settings):
    files = fetched(f"s3://builds/{key}", settings)
    assert [file[1:4] for file in files] == [(name, sha256(b"x"), False) for name in expected]


def test_a_listing_over_several_pages(client, settings, monkeypatch):
    pages = []

    def one_key_a_page(params, **_):
        pages.append(params.update(MaxKeys=1))

    client.meta.events.register("provide-client-params.s3.ListObjectsV2", one_key_a_page)
    monkeypatch.setattr(s3, "client", lambda: client)
    assert (len(names("s3://builds/v1", settings)), len(pages)) == (3, 4)


def test_an_object_that_changes(client, settings):
    for body in (b"first", b"second"):
        client.put_object(Bucket="builds", Key="moving", Body=body)
        assert fetched("s3://builds/moving", settings)[0].path.read_bytes() == body
    client.put_object(Bucket="builds", Key="moving", Body=b"third")
    [source] = resolve("s3://builds/moving", settings).files
    client.put_object(Bucket="builds", Key="moving", Body=b"fourth")
    with pytest.raises(SourceError, match="PreconditionFailed"):
        source.fetch()


def test_anonymous_without_credentials(client, settings, monkeypatch):
    client.put_object(Bucket="builds", Key="public.whl", Body=b"x", ACL="public-read")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert names("s3://builds/public.whl", settings) == ["public.whl"]
    assert "403" in failure("s3://builds/v1.20/c.whl", settings)


def test_failures(client, settings, monkeypatch):
    assert failure("s3://builds/none", settings) == "no object matches s3://builds/none"
    assert "NoSuchBucket" in failure("s3://absent/a", settings)
    assert "s3://BUCKET/KEY" in failure("s3:///a", settings)
    small = replace(settings, limits=Limits(file_bytes=0))
    assert "file-bytes" in failure("s3://builds/v1.20", small, LimitError)
    monkeypatch.setenv("AWS_PROFILE", "absent")
    assert "cannot set up S3" in failure("s3://builds/a", settings)


def test_a_dropped_body_is_fetched_again_and_then_cached(registry, settings, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", registry.url)
    registry.serve("/builds/a.whl", b"x" * 1000, {"ETag": '"1"'})
    [source] = resolve("s3://builds/a.whl", settings).files
    registry.fail("/builds/a.whl", "drop")
    assert [source.fetch()[0].sha256 for _ in range(2)] == [sha256(b"x" * 1000)] * 2
    assert registry.hits("/builds/a.whl") == 3  # HEAD, the drop, the whole
