"""The commands and their flags. The values of `check` are read by `_config`."""

import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from typing import NoReturn

from mac_artifact_check._cli.program import PROGRAM, VERSION_LINE
from mac_artifact_check._errors import UsageError
from mac_artifact_check._report.render import FORMATS

_CHECK_EPILOG = """\
SPEC is one of:
  dist/   'dist/*.whl'   App.dmg       a folder, glob or file
  uv.lock   package-lock.json   .venv  a lock file, SBOM or installed environment
  pkg:pypi/NAME[@VERSION]              a published package; also pkg:npm/NAME,
                                       pkg:maven/GROUP/ARTIFACT and pkg:conda/NAME
  release:TAG[?repo=OWNER/REPO]        a GitHub release's assets, drafts included
  artifact:NAME-GLOB                   this workflow run's artifacts
  https://...   s3://BUCKET/PREFIX     files to download

exit code: 0 passed, 1 failed, 2 bad usage or an input that could not be checked"""
_PARTIAL = "these files are only part of a release, so do not report a missing arm64 build"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if typo := re.match(r"unrecognized arguments: (--[^\s=]+)", message):
            from difflib import get_close_matches

            flags = re.findall(r"--[a-z0-9-]+", self.format_help())
            if nearest := get_close_matches(typo[1].lower(), flags, n=1, cutoff=0.7):
                raise UsageError(f"unknown flag {typo[1]}; did you mean {nearest[0]}?")
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def parse(arguments: list[str]) -> Namespace:
    parser, commands = build_parsers()
    if arguments and arguments[0] in commands:
        # Unlike a subparser, this lets flags stand between the files.
        command, *rest = arguments
        return commands[command].parse_intermixed_args(rest, Namespace(command=command))
    return parser.parse_args(arguments)


def build_parsers() -> tuple[ArgumentParser, dict[str, ArgumentParser]]:
    parser = _Parser(
        prog=PROGRAM,
        description="Tells you whether your packages will load on an Apple Silicon Mac.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=VERSION_LINE)
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands: dict[str, ArgumentParser] = {}
    for name, summary, add_arguments in (
        ("check", "check packages, apps or a lock file", _check),
        ("fix", "write mended copies of the packages, on any system", _fix),
        ("render", "join saved JSON reports, and write the result in any format", _render),
        ("publish", "join saved JSON reports, and post the result to GitHub or S3", _publish),
        ("explain", "describe a rule, or say what a pasted error means", _explain),
    ):
        commands[name] = subparsers.add_parser(
            name,
            help=summary,
            description=summary,
            allow_abbrev=False,
            formatter_class=RawDescriptionHelpFormatter,
        )
        add_arguments(commands[name])
    return parser, commands


def _fix(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("mending").add_argument
    add(
        "--out-dir", metavar="DIR", help="the folder to write to; it gets every file, mended or not"
    )
    add(
        "--library",
        action="append",
        metavar="FILE",
        help="an arm64 library to add wherever another native file needs it",
    )
    add(
        "--raise-min-macos",
        action="store_true",
        help="let a wheel be renamed for the newer macOS that its binaries need",
    )
    add(
        "--drop-signature",
        action="store_true",
        help="allow an edit that removes a Developer ID signature or a jar's signature",
    )
    add("--dry-run", action="store_true", help="say what would change, and write nothing")
    _check(parser)
    parser.usage = "%(prog)s SPEC... --out-dir DIR [options]"


def _check(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s SPEC... [options]"
    parser.epilog = _CHECK_EPILOG
    parser.add_argument("specs", nargs="+", metavar="SPEC", help="what to check; see below")

    add = parser.add_argument_group("the release").add_argument
    add(
        "--with",
        action="append",
        metavar="SPEC",
        help="a package that users install along with yours, and whose libraries yours may use",
    )
    add(
        "--fetch-dependencies",
        action="store_const",
        const=True,
        help="look up the packages that your wheels require, and check that they install and have "
        "the libraries you link",
    )
    add(
        "--baseline",
        metavar="SPEC|previous",
        help="an earlier release, lock file or JSON report to compare with; `previous` means the "
        "last release, or on a pull request the base branch's lock file",
    )
    add("--partial", action="store_const", const=True, help=_PARTIAL)
    add(
        "--expect",
        action="append",
        metavar="GLOB",
        help="fail unless a file with this name is given and holds arm64 code",
    )
    add(
        "--exclude",
        action="append",
        metavar="GLOB",
        help="leave out the files or folders that match",
    )

    add = parser.add_argument_group("what must work").add_argument
    add(
        "--min-macos",
        metavar="V",
        help="the oldest macOS that must work (default: 15.4, or an artifact's later minimum)",
    )
    add(
        "--max-macos",
        metavar="V",
        help="the newest macOS that must work (default: the newest that this version knows)",
    )
    add(
        "--python",
        action="append",
        metavar="V",
        help="a Python to check a lock file or requirements for (default: those that the project "
        "declares)",
    )
    add(
        "--fail-on",
        metavar="error|warning|new|never",
        help="which findings give exit code 1; `new` means errors that --baseline does not have "
        "(default: error)",
    )
    add(
        "--signing",
        metavar="any|ad-hoc|notarized",
        help="how you mean to sign your apps: `any` warns about an app without a Developer ID, "
        "`ad-hoc` accepts it, `notarized` makes it an error (default: any)",
    )
    add("--ignore", action="append", metavar="RULE", help="do not report this rule's findings")
    add(
        "--config",
        metavar="FILE",
        help=f"the config file (default: {PROGRAM}.toml, or else pyproject.toml)",
    )

    add = parser.add_argument_group("running the artifact's code").add_argument
    add(
        "--runtime",
        metavar="off|auto|require|host",
        help="also install and load the artifacts for real: `auto` does so only on an Apple "
        "Silicon Mac, `require` fails on any other machine, `host` does so on any machine "
        "(default: off)",
    )
    add("--test-command", metavar="CMD", help="a shell command to run after each install")
    add(
        "--runtime-timeout",
        metavar="SECONDS",
        help="how long each import or test command may take (default: 300)",
    )

    _output(parser)

    add = parser.add_argument_group("downloads and resources").add_argument
    for registry in ("pypi", "maven", "npm", "conda"):
        add(f"--{registry}-url", metavar="URL", help=f"download pkg:{registry}/ from this mirror")
    add("--cache-dir", metavar="DIR", help="where downloads are kept")
    add("--jobs", metavar="N", help="how many processes to use (default: one for each CPU)")
    add(
        "--limit",
        action="append",
        metavar="NAME=VALUE",
        help="change a size limit, as in file-bytes=8GiB",
    )


def _render(parser: ArgumentParser) -> None:
    _stored_reports(parser)
    _output(parser)


def _publish(parser: ArgumentParser) -> None:
    parser.epilog = "Reads GITHUB_TOKEN, GITHUB_REPOSITORY and GITHUB_API_URL."
    _stored_reports(parser)
    add = parser.add_argument
    add(
        "--key",
        default="default",
        help="a name for this check, so that several checks each keep their own comment or section",
    )
    add("--pr", type=int, metavar="N", help="comment on this pull request")
    add("--release", metavar="TAG", help="put the report into this release's notes")
    add("--publish-draft", action="store_true", help="publish the draft if all its assets passed")
    add("--s3", metavar="s3://BUCKET/PREFIX", help="upload the JSON and HTML reports")


def _explain(parser: ArgumentParser) -> None:
    subject = "a rule such as loader-path, an error message in quotes, or - for standard input"
    parser.add_argument("words", nargs="*", metavar="RULE|ERROR", help=subject)


def _stored_reports(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "reports", nargs="+", metavar="REPORT.json", help="reports that `check --format json` wrote"
    )
    add("--partial", action="store_true", help=_PARTIAL)


def _output(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "--format",
        type=str.lower,
        choices=FORMATS,
        metavar="|".join(FORMATS),
        help="the report's format (default: what the suffix of --output says, or else text)",
    )
    add(
        "--output",
        action="append",
        metavar="FILE",
        help="write the report here and print only the verdict; repeat it for more formats",
    )
    add(
        "--verbose",
        action="store_true",
        help="in the text format, show notes and do not shorten lists",
    )
