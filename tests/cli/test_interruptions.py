"""The command as a process: signals, closed streams and a broken template cache."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from tests.support.builders import fixture, make_wheel

CHECK = [sys.executable, "-m", "mac_artifact_check", "check"]


@pytest.fixture
def environment(tmp_path):
    (tmp_path / "tmp").mkdir()
    places = {"TMPDIR": tmp_path / "tmp", "MAC_ARTIFACT_CHECK_CACHE": tmp_path / "cache"}
    return {**os.environ, **places}


@pytest.fixture
def broken(tmp_path):
    return make_wheel(tmp_path, {"ext.so": fixture("ext-unsigned.so")})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_downloads_and_workers_and_leaves_nothing(tmp_path, environment, number):
    with socket.create_server(("127.0.0.1", 0)) as server, ExitStack() as stack:
        server.settimeout(60)
        urls = [f"http://127.0.0.1:{server.getsockname()[1]}/{name}.zip" for name in "ab"]
        command = psutil.Popen(
            [*CHECK, *urls, "--jobs=2"],
            env=environment,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        for _ in urls:  # each download starts, and then stalls
            connection = stack.enter_context(server.accept()[0])
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\nPK")
        workers = command.children()
        command.send_signal(number)
        errors = command.communicate(timeout=30)[1]  # a stalled download gives up after 60
    assert (command.returncode, b"Traceback" in errors) == (128 + number, False)
    assert workers and not psutil.wait_procs(workers, timeout=10)[1]
    assert [*tmp_path.glob("tmp/*"), *tmp_path.glob("cache/**/partial/*")] == []


@pytest.mark.parametrize("redirection", [">&- 2>&-", "2>/dev/full"])
def test_a_closed_stream_does_not_cost_the_report(tmp_path, broken, redirection):
    report = tmp_path / "report.json"
    command = [*CHECK, broken, "absent.whl", "--output", report]
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *command], capture_output=True)
    assert done.returncode == 2
    assert "bad-signature" in report.read_text()


def test_a_damaged_template_cache_does_not_cost_the_report(tmp_path, environment, broken):
    first = subprocess.run([*CHECK, broken], env=environment, capture_output=True)
    [cached] = tmp_path.glob("tmp/*/mac-artifact-check-*")
    cached.write_bytes(cached.read_bytes()[:20])
    second = subprocess.run([*CHECK, broken], env=environment, capture_output=True)
    assert (second.returncode, second.stdout) == (1, first.stdout)
