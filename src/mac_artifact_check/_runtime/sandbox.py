"""A blank folder and environment for one package. It keeps out accidents, not attackers."""

import os
import shlex
import sys
import time
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from mac_artifact_check._clients.addresses import redact
from mac_artifact_check._formats.package import Package
from mac_artifact_check._runtime import process
from mac_artifact_check._runtime.causes import failure_of
from mac_artifact_check._runtime.host import RuntimeHost
from mac_artifact_check._runtime.observation import CannotRunError, Observation, OutageError, Step
from mac_artifact_check._settings import Settings

_INSTALL_SECONDS = 1800
_PLAIN = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME", "CI"),
    *("JAVA_HOME", "DEVELOPER_DIR", "RUNNER_TRACKING_ID"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PIP_CERT"),
)
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


def _inherited(*patterns: str) -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name.upper(), pattern) for pattern in patterns)
    }


def _own_python_libraries() -> dict[str, str]:
    """Keeps the one folder of LD_LIBRARY_PATH without which this Python may not start."""
    folder = str(Path(sys.base_prefix, "lib"))
    needed = folder in os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    return {"LD_LIBRARY_PATH": folder} if needed else {}


class Sandbox:
    def __init__(self, root: Path, cache: Path, host: RuntimeHost, settings: Settings) -> None:
        self.root, self.host, self.settings = root.resolve(), host, settings
        self.cache = cache  # the installers' downloads, shared by the packages of one check
        self.created = time.time()
        self.work = self.folder("work")  # where the code under test starts
        self.environment = {
            "PATH": os.defpath,
            **_inherited(*_PLAIN),
            **{name: url for name, url in _inherited(*_PROXIES).items() if "@" not in url},
            "HOME": str(self.folder("home")),
            "TMPDIR": str(self.folder("t")),  # short, since a socket's path is limited
        }

    def folder(self, name: str) -> Path:
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name

    def stage(self, package: Package, folder: str) -> Path:
        """A link to the file under its real name, which installers read."""
        link = self.folder(folder) / Path(package.origin.name).name
        if not link.exists():
            link.symlink_to(package.origin.path.resolve())
        return link

    def prepend_path(self, *folders: Path) -> None:
        self.environment["PATH"] = os.pathsep.join([*map(str, folders), self.environment["PATH"]])

    def install(
        self,
        command: Sequence[str | Path],
        *,
        inherit: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> str:
        """Run a tool that may hold index credentials, and so must start no package's code.

        Returns the tool's complaint on one line, or "" if it succeeded.
        """
        environment = _inherited(*_PLAIN, *_PROXIES, "HOME", "XDG_*", "NETRC", *inherit)
        ended = self._start(command, {**environment, **(variables or {})}, _INSTALL_SECONDS)
        if ended.status is None:
            raise OutageError(f"{Path(command[0]).name} timed out after {_INSTALL_SECONDS} seconds")
        words = (redact(word) if "://" in word else word for word in ended.output.split())
        return (" ".join(words) or f"exit status {ended.status}") if ended.status else ""

    def run(self, command: Sequence[str | Path]) -> process.Ended:
        return self._start(command, self.environment, self.settings.runtime_timeout)

    def _start(
        self, command: Sequence[str | Path], environment: Mapping[str, str], seconds: float
    ) -> process.Ended:
        try:
            environment = {**environment, **_own_python_libraries()}
            ended = process.run(command, self.work, environment, seconds)
        except OSError as failure:
            reason = f"{Path(command[0]).name} could not be started: {failure.strerror}"
            raise CannotRunError(reason) from None
        return ended._replace(output=self.shorten(ended.output))

    def shorten(self, text: str) -> str:
        """Return the text without the temporary folder's name, which differs each time."""
        return text.replace(f"{self.root}/", "")

    def test(self) -> tuple[Observation, ...]:
        """Run the maintainer's command, if there is one."""
        if not (command := self.settings.test_command):
            return ()
        project = self.settings.project_dir.resolve()
        if shlex.quote(str(project)) != str(project):
            # A plain name works whether or not the command has put quotes round it.
            (self.root / "project").symlink_to(project)
            project = self.root / "project"
        script = command.replace("\r\n", "\n").replace("{project}", str(project))
        ended = self.run(["/bin/sh", "-ec", script])
        failure = None if ended.status == 0 else failure_of(ended)
        return (Observation(Step("test", command, main=True), failure),)
