from mac_artifact_check._rules.rule import Rule

RULE = Rule(
    "version-mismatch",
    summary="A companion, or a version that the requirements allow, does not fit.",
    cause="Native code is bound to the version that it was built against, while its metadata "
    "admits others; or packages that must move together are on different versions.",
    severity="An error when an allowed version lacks a symbol or library that a load needs, when "
    "a companion is outside the declared range, or when `lockstep` projects differ in major.minor. "
    "A warning when only an optional part or an optional requirement is affected.",
    remedy="Narrow the requirement to the versions that work, or build against the one required.",
)
