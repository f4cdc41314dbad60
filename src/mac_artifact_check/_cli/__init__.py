"""The command line. Next to nothing is imported up here, so that `--version` starts at once."""

import sys

from mac_artifact_check._cli.program import PROGRAM, VERSION_LINE


def main(argv: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    arguments = sys.argv[1:] if argv is None else argv
    if arguments == ["--version"]:
        print(VERSION_LINE)
        return 0
    try:
        import gc

        gc.set_threshold(200_000)  # a check makes many small records and hardly any cycles
        from mac_artifact_check._cli.commands import dispatch
        from mac_artifact_check._cli.output import replace_closed_streams
        from mac_artifact_check._signals import unwinding_on_sigterm

        replace_closed_streams()
        with unwinding_on_sigterm():
            status = dispatch(arguments)
        if argv is None:
            gc.freeze()  # the process is about to end, so spare it the last collection
        return status
    except KeyboardInterrupt:
        print(f"{PROGRAM}: interrupted", file=sys.stderr)
        return 130
