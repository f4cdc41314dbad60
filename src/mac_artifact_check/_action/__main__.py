"""`python -I -m mac_artifact_check._action STEP`, with the inputs in the environment."""

import sys
from collections.abc import Sequence
from importlib import import_module

from mac_artifact_check._errors import CheckError
from mac_artifact_check._publish import job
from mac_artifact_check._signals import unwinding_on_sigterm
from mac_artifact_check._text import printable


def main(arguments: Sequence[str]) -> int:
    step, *rest = arguments
    try:
        with unwinding_on_sigterm():
            return int(import_module(f"mac_artifact_check._action.{step}").main(*rest))
    except CheckError as failure:
        message = str(failure)
    except Exception as failure:
        if sys.flags.dev_mode:
            raise
        message = f"internal error: {failure!r}; please report it"
    job.annotate("error", printable(message))
    if step == "check":
        from mac_artifact_check._action.check import record_failure

        record_failure(message)
    return 2


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
