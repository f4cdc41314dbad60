import os
import subprocess
import sys

import psutil
import pytest

from mac_artifact_check._runtime import process

DAEMON = """
import os, sys, time
ready, told = os.pipe()
if os.fork():
    print(os.read(ready, 20).decode(), flush=True)
    {parent}
    sys.exit()
os.setsid()
if os.fork():
    os._exit(0)
{daemon}
os.write(told, str(os.getpid()).encode())
time.sleep(60)
"""
WITHOUT_ENVIRONMENT = (
    "os.dup2(told, 9); os.execve('/bin/sh', ['sh', '-c', 'echo $$ >&9; exec sleep 60'], {})"
)


def python(code, folder, seconds=30):
    return process.run([sys.executable, "-c", code], folder, {"PATH": os.defpath}, seconds)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("daemon", ["pass", "os.chdir('/')", WITHOUT_ENVIRONMENT])
def test_a_daemon_in_its_own_session_is_ended(tmp_path, daemon):
    ended = python(DAEMON.format(parent="pass", daemon=daemon), tmp_path)
    assert ended.status == 0
    assert not is_alive(int(ended.output))


def test_running_out_of_time_ends_everything(tmp_path):
    ended = python(DAEMON.format(parent="time.sleep(60)", daemon="pass"), tmp_path, seconds=2)
    assert ended.status is None
    assert not is_alive(int(ended.output))


def test_only_the_end_of_the_output_is_kept(tmp_path):
    ended = python("print('x' * 20_000_000); raise SystemExit('last words')", tmp_path)
    assert len(ended.output) == process.KEPT_OUTPUT_BYTES
    assert "last words" in ended.output[-100:]


def test_input_is_closed(tmp_path):
    assert "EOFError" in python("input()", tmp_path).output


def test_ending_the_check_ends_the_command(tmp_path):
    check = (
        "import pathlib, os; from mac_artifact_check._runtime.process import run;"
        "run(['/bin/sh', '-c', 'echo $$ >p; sleep 1; kill $PPID; sleep 60'],"
        " pathlib.Path.cwd(), {}, 60)"
    )
    assert subprocess.run([sys.executable, "-c", check], cwd=tmp_path, timeout=50).returncode == 143
    assert not is_alive(int((tmp_path / "p").read_text()))
