from mac_artifact_check._rules.core.rule import Rule

RULE = Rule(
    "regression",
    summary="This release has lost something for Apple Silicon that the `--baseline` release had.",
    cause="An arm64 job failed or was dropped, native libraries were left out, or a newer build "
    "machine raised the minimum macOS.",
    severity="An error. It is a warning for PyPy and Python below 3.9, and when only macOS "
    "versions older than those being checked are lost.",
    remedy="Restore the build, or set `MACOSX_DEPLOYMENT_TARGET`. If the loss is intended, pass "
    "`--ignore regression` for this release.",
)
