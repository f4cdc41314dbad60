from mac_artifact_check._rules.core.rule import Rule

RULE = Rule(
    "regression",
    summary="The baseline release had something for Apple Silicon that this one has lost.",
    cause="An arm64 job failed or was dropped, a build stopped being universal, a folder of "
    "natives was left out, or a newer runner raised the deployment target.",
    severity="An error for a lost wheel, package, slice or native folder; a warning for PyPy and "
    "for Python below 3.9. A raised minimum macOS is an error where it cuts into the gate, and "
    "otherwise a warning. It needs `--baseline`, and `--partial` excuses what was not given.",
    remedy="Restore the build, or set `MACOSX_DEPLOYMENT_TARGET`. If the loss is meant, ignore "
    "the rule for this release.",
)
