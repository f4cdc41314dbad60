from mac_artifact_check._rules.core.rule import Rule

RULE = Rule(
    "runtime-failure",
    summary="A real import, load or test command failed.",
    cause="With `--runtime`, the artifact is installed in an empty environment and loaded. It "
    "failed in a way that no other rule predicted, or it worked only because of a library "
    "that users will not have.",
    severity="An error. It is a warning for an optional module, and for one that needs a package "
    "that was not installed.",
    remedy="Start from the output in the finding. If the file is allowed to fail, list it under "
    "`optional` in the config file.",
)
