"""What each command does, and the exit code that it ends with."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace

from mac_artifact_check._cli.arguments import parse
from mac_artifact_check._cli.output import complain, show, write_report
from mac_artifact_check._config.options import FLAGS, build_settings
from mac_artifact_check._config.values import rule_id
from mac_artifact_check._errors import CheckError, UsageError
from mac_artifact_check._model import Report
from mac_artifact_check._report.escape import log_safe
from mac_artifact_check._report.stored import load_report
from mac_artifact_check._report.verdict import gap_line
from mac_artifact_check._settings import Settings
from mac_artifact_check._text import decoded

PASSED, FAILED, INCOMPLETE = 0, 1, 2


def dispatch(arguments: list[str]) -> int:
    commands = {
        "check": _check,
        "fix": _fix,
        "render": _render,
        "publish": _publish,
        "explain": _explain,
    }
    try:
        parsed = parse(arguments)
        return commands[parsed.command](parsed)
    except SystemExit as stop:  # --help
        return int(stop.code or PASSED)
    except CheckError as failure:
        complain(str(failure))
    except Exception as failure:
        if sys.flags.dev_mode:
            raise
        complain(f"internal error: {failure!r}; please report it (PYTHONDEVMODE=1 shows where)")
    return INCOMPLETE


def _check(parsed: Namespace) -> int:
    settings = _settings(parsed)
    from mac_artifact_check._pipeline.check import run

    renderer = ["mac_artifact_check._report.text"] if parsed.format in (None, "text") else []
    return _conclude(run(parsed.specs, settings, renderer), parsed, settings)


def _fix(parsed: Namespace) -> int:
    from mac_artifact_check._config.fix_options import FIX_FLAGS, build_fix_settings
    from mac_artifact_check._pipeline.fix.run import mend

    settings, choices = _settings(parsed), build_fix_settings(_options(parsed, FIX_FLAGS))
    return _conclude(mend(parsed.specs, settings, choices), parsed, settings)


def _options(parsed: Namespace, flags: Iterable[str]) -> dict[str, object]:
    return {flag: getattr(parsed, flag.replace("-", "_")) for flag in flags}


def _settings(parsed: Namespace) -> Settings:
    return replace(build_settings(_options(parsed, FLAGS)), progress=sys.stderr.isatty())


def _conclude(report: Report, parsed: Namespace, settings: Settings) -> int:
    """Write the report, and return the exit code."""
    for gap in report.not_checked:
        if gap.fatal:
            complain(gap_line(gap))
    write_report(report, parsed.format, parsed.output, parsed.verbose)
    if report.verdict == "incomplete":
        return INCOMPLETE
    return FAILED if report.verdict == "fail" and settings.fail_on != "never" else PASSED


def _render(parsed: Namespace) -> int:
    write_report(_merged(parsed), parsed.format, parsed.output, parsed.verbose)
    return PASSED


def _publish(parsed: Namespace) -> int:
    if parsed.publish_draft and parsed.release is None:
        raise UsageError("--publish-draft needs --release TAG")
    if parsed.pr is None and parsed.release is None and parsed.s3 is None:
        raise UsageError("say where to publish: --pr, --release or --s3")
    from mac_artifact_check._publish.deliver import deliver

    delivery = deliver(
        _merged(parsed),
        key=parsed.key,
        pr=parsed.pr,
        release=parsed.release,
        publish_draft=parsed.publish_draft,
        s3=parsed.s3,
    )
    show(log_safe("".join(f"{line}\n" for line in delivery.lines)))
    if delivery.refusal:
        complain(delivery.refusal)
        return FAILED
    return PASSED


def _explain(parsed: Namespace) -> int:
    text = " ".join(parsed.words).strip()
    if text == "-":
        text = decoded(sys.stdin.buffer.read()).strip()
    if re.fullmatch(r"[\w-]*", text):
        from mac_artifact_check._report.explain import explain

        show(explain(text and rule_id(text)))
    else:
        from mac_artifact_check._report.symptoms import explain_error

        show(log_safe(explain_error(text)))
    return PASSED


def _merged(parsed: Namespace) -> Report:
    from mac_artifact_check._pipeline.merge import merge

    return merge([load_report(path) for path in parsed.reports], partial=parsed.partial)
