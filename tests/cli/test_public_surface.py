"""What users depend on. A name may be added here, but never removed or respelled."""

import json
import re

from mac_artifact_check import api
from mac_artifact_check._cli.arguments import build_parsers
from mac_artifact_check._config.options import FILE_KEYS
from mac_artifact_check._limits import Limits
from mac_artifact_check._report.stored import SCHEMA_PATH
from mac_artifact_check._rules.registry import RULES
from tests.github.runner import ACTION

SETTINGS = """with fetch-dependencies baseline partial expect min-macos max-macos fail-on ignore
    test-command runtime-timeout signing exclude python"""
OUTPUT = "format output verbose"
CHECK = f"""{SETTINGS} {OUTPUT} config runtime pypi-url maven-url npm-url conda-url cache-dir jobs
    limit"""
PINNED = {
    "check": CHECK,
    "fix": f"{CHECK} out-dir library raise-min-macos drop-signature dry-run",
    "render": f"{OUTPUT} partial",
    "publish": "partial key pr release publish-draft s3",
    "explain": "",
    "inputs": f"""{CHECK} artifacts reports comment comment-key pr release publish-draft s3
        github-token fix-dir library raise-min-macos drop-signature""",
    "outputs": "verdict errors warnings report sarif html",
    "config": f"{SETTINGS} external-libraries required optional lockstep limits",
    "limits": """file-bytes unpacked-bytes expansion members nesting read-bytes table-bytes
        table-entries load-commands cache-bytes""",
    "rules": """wrong-arch wrong-platform wrong-python-abi bad-tag external-library
        unresolved-library missing-symbol bad-signature malformed-binary not-executable min-os
        duplicate-runtime name-collision loader-path missing-artifact version-mismatch regression
        runtime-failure broken-seal hardened-runtime bad-bundle gatekeeper
        not-opened bad-checksum missing-dependency""",
    "api": "Artifact Finding NotChecked Report UsageError check fix load_report render",
    "report keys": """schema verdict artifacts findings not_checked ignored notices gate strict
        partial expect ignored_rules config baseline mended changes repairs stale_settings
        only_new""",
    "finding keys": """rule severity artifact message details paths symbols macos chain component
        about_commands cause_id fix_arguments fix_needs
        advice commands prevention fix fingerprint history evidence severity_reason""",
    "artifact keys": """id name sha256 format skipped skip_reason project version targets
        claimed_macos built_for_macos arm64_files outside_links toolchains carrier holds runs
        dependency signing""",
}


def surface():
    schema = json.loads(SCHEMA_PATH.read_text())
    return {
        command: re.findall(r"^  --([a-z0-9-]+)", parser.format_help(), re.MULTILINE)
        for command, parser in build_parsers()[1].items()
    } | {
        "inputs": ACTION["inputs"],
        "outputs": ACTION["outputs"],
        "config": FILE_KEYS,
        "limits": [name.replace("_", "-") for name in Limits._fields],
        "rules": RULES,
        "api": api.__all__,
        "report keys": schema["properties"],
        "finding keys": schema["$defs"]["finding"]["properties"],
        "artifact keys": schema["$defs"]["artifact"]["properties"],
    }


def test_the_public_surface_is_as_pinned():
    pinned = {part: set(names.split()) for part, names in PINNED.items()}
    assert {part: set(names) for part, names in surface().items()} == pinned
