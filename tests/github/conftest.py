import json

import pytest

from mac_artifact_check._clients import github as client
from mac_artifact_check._clients import http
from tests.support.fake_github import FakeGitHub


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the GitHub client asks for. None of them is taken."""
    asked = []
    monkeypatch.setattr(client, "sleep", asked.append)
    monkeypatch.setattr(http, "PAUSE_SECONDS", 0)
    return asked


@pytest.fixture
def github(monkeypatch, tmp_path, waits):
    fake = FakeGitHub()
    for name, value in fake.environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("MAC_ARTIFACT_CHECK_CACHE", str(tmp_path / "cache"))
    yield fake
    fake.close()
    assert not any(request.token for request in fake.storage.requests)


@pytest.fixture
def event(monkeypatch, tmp_path):
    def start(name, payload):
        path = tmp_path / "event.json"
        path.write_text(json.dumps(payload))
        monkeypatch.setenv("GITHUB_EVENT_NAME", name)
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(path))

    return start


@pytest.fixture
def bucket(monkeypatch):
    """An S3 client, with the empty bucket `reports`."""
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    s3 = boto3.Session().client("s3")
    s3.create_bucket(Bucket="reports")
    yield s3
    for item in s3.list_objects_v2(Bucket="reports").get("Contents", ()):  # moto's state is global
        s3.delete_object(Bucket="reports", Key=item["Key"])
    server.stop()
