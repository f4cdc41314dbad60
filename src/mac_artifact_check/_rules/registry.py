"""Every rule, in the order of the docs."""

from collections.abc import Mapping

from mac_artifact_check._rules import (
    bad_bundle,
    bad_checksum,
    bad_signature,
    bad_tag,
    broken_seal,
    duplicate_runtime,
    external_library,
    gatekeeper,
    hardened_runtime,
    loader_path,
    malformed_binary,
    min_os,
    missing_artifact,
    missing_dependency,
    missing_symbol,
    name_collision,
    not_executable,
    not_opened,
    regression,
    runtime_failure,
    unresolved_library,
    version_mismatch,
    wrong_arch,
    wrong_platform,
    wrong_python_abi,
)
from mac_artifact_check._rules.core.rule import Rule

RULES: Mapping[str, Rule] = {
    rule.id: rule
    for rule in (
        wrong_arch.RULE,
        wrong_platform.RULE,
        wrong_python_abi.RULE,
        bad_tag.RULE,
        external_library.RULE,
        unresolved_library.RULE,
        missing_symbol.RULE,
        bad_signature.RULE,
        malformed_binary.RULE,
        not_executable.RULE,
        min_os.RULE,
        duplicate_runtime.RULE,
        name_collision.RULE,
        loader_path.RULE,
        broken_seal.RULE,
        hardened_runtime.RULE,
        bad_bundle.RULE,
        gatekeeper.RULE,
        missing_artifact.RULE,
        missing_dependency.RULE,
        not_opened.RULE,
        bad_checksum.RULE,
        version_mismatch.RULE,
        regression.RULE,
        runtime_failure.RULE,
    )
}
