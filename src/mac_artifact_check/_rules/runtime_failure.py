from mac_artifact_check._rules.core.rule import Rule

RULE = Rule(
    id="runtime-failure",
    summary="A real import, load or test command failed",
    cause=(
        "With `--runtime`, the artifact was installed in a blank environment and loaded. It was "
        "refused, raised an error, crashed, was killed or hung; or it loaded only because this "
        "machine has a library that a clean Mac lacks; or the `--test-command` failed."
    ),
    severity=(
        "An error, but a warning for an optional module, and for one that stops for want of a "
        "package that is not installed. A failure that another rule predicted marks that "
        "finding as confirmed instead."
    ),
    remedy=(
        "Start from the loader's message or the output in the finding. If the file may fail, "
        "list it under `optional` in the config; if users are told to install the library, "
        "under `external-libraries`."
    ),
)
