from dataclasses import replace
from pathlib import Path

import pytest

from mac_artifact_check._config.options import build_settings
from mac_artifact_check._errors import UsageError
from mac_artifact_check._limits import Limits
from mac_artifact_check._settings import Ignore, Settings
from mac_artifact_check._versions import MacOS

OWN = "mac-artifact-check.toml"
TABLE = "[tool.mac-artifact-check]\n"
CONFIG = """\
min-macos = 13.10
max-macos = 26
fail-on = "warning"
with = ["pkg:pypi/torch@2.5.1"]
partial = true
expect = "*arm64.whl"
external-libraries = ["*/libomp.dylib"]
required = ["demo/_core.*"]
optional = ["demo/plugins/*"]
lockstep = [["tensorflow-text", "tensorflow-macos"]]
limits = { members = 500_000, file-bytes = "8GiB" }
ignore = ["min-os", { rule = "bad-signature", path = "demo/*", reason = "signé later" }]
"""


def configured(content, name=OWN, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return build_settings({key.replace("_", "-"): value for key, value in options.items()})


def test_no_options_and_no_file_give_the_defaults():
    settings = build_settings({"fail-on": None, "baseline": " ", "with": []})
    assert settings.jobs >= 1
    assert replace(settings, jobs=1) == Settings()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (OWN, CONFIG),
        (OWN, TABLE + CONFIG),
        (OWN, "\ufeff" + CONFIG.replace("\n", "\r\n")),
        ("pyproject.toml", "[tool.ruff]\nline-length = 1\n" + TABLE + CONFIG),
    ],
    ids=["own file", "own file with the table", "BOM and CRLF", "pyproject"],
)
def test_every_key(name, content):
    assert configured(content, name, jobs="3") == Settings(
        min_macos=MacOS(13, 10),
        max_macos=MacOS.parse("26", upper=True),
        fail_on="warning",
        companions=("pkg:pypi/torch@2.5.1",),
        partial=True,
        expect=("*arm64.whl",),
        external_libraries=("*/libomp.dylib",),
        required=("demo/_core.*",),
        optional=("demo/plugins/*",),
        lockstep=(("tensorflow-text", "tensorflow-macos"),),
        limits=Limits(members=500_000, file_bytes=8 << 30),
        ignore=(Ignore("min-os"), Ignore("bad-signature", "demo/*", "signé later")),
        jobs=3,
        config_path=name,
    )


def test_flags_replace_the_files_values_but_add_to_its_ignores_and_limits():
    settings = configured(
        CONFIG,
        fail_on=" Never ",
        partial="false",
        expect=["a"],
        ignore=["bad-tag, wrong-arch"],
        limit=["members=7", "nesting = 5"],
    )
    assert (settings.fail_on, settings.partial, settings.expect) == ("never", False, ("a",))
    assert [i.rule for i in settings.ignore] == ["min-os", "bad-signature", "bad-tag", "wrong-arch"]
    assert settings.limits == Limits(members=7, nesting=5, file_bytes=8 << 30)


def test_which_file_is_loaded():
    assert configured("[project]\nname = 'a'", "pyproject.toml").config_path is None
    assert configured(TABLE, "pyproject.toml").config_path == "pyproject.toml"
    assert configured("").config_path == OWN
    assert configured("", "other.toml", config="other.toml").config_path == "other.toml"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("min_macos = 14", "unknown key 'min_macos'; did you mean 'min-macos'"),
        ("ignore = ['wrong-arc']", "ignore: unknown rule 'wrong-arc'; did you mean 'wrong-arch'"),
        ("[[ignore]]\nrule = 'min-os'\npaths = 'a'", "did you mean 'path'"),
        ("[[ignore]]\npath = 'a'", "needs a rule"),
        ("[limits]\nmember = 1", "did you mean 'members'"),
        ("runtime = 'host'", "runtime cannot be set in a config file"),
        ("maven-url = 'https://example.org'", "maven-url cannot be set in a config file"),
        ("fail-on = 'warnings'", "did you mean 'warning'"),
        ("fail-on = true", "fail-on: expected one string"),
        ("partial = 'perhaps'", "use one of false, true"),
        ("required = ['']", "required: the value is empty"),
        ("lockstep = [['alone']]", "two or more"),
        ("min-macos = 'Sonoma'", "is not a macOS version"),
        ("min-macos = ", r"is not valid TOML: .* line 1|end of document"),
        ("[tool.mac_artifact_check]", r"spelled \[tool.mac-artifact-check\]"),
        ("[tool.other]", r"has no \[tool.mac-artifact-check\]"),
        ("partial = true\n" + TABLE, r"partial belongs under \[tool.mac-artifact-check\]"),
        ("partial = true".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_wrong_config_is_named_with_its_cause(content, cause):
    with pytest.raises(UsageError, match=f"^{OWN}.*({cause})"):
        configured(content)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min-macos": "26", "max-macos": "15"}, "min-macos 26.0 is above max-macos 15"),
        ({"min-macos": "99"}, "above the newest macOS"),
        ({"max-macos": "10.15"}, "--max-macos: Apple Silicon starts at macOS 11"),
        ({"min-macos": "16"}, "26 follows 15"),
        ({"jobs": "0"}, "--jobs: '0' is not a whole number above 0"),
        ({"runtime-timeout": "nan"}, "not a number of seconds"),
        ({"limit": ["members"]}, "is not NAME=VALUE"),
        ({"config": "absent.toml"}, "cannot read the config absent.toml"),
    ],
)
def test_a_wrong_option_is_named_with_its_cause(options, cause):
    with pytest.raises(UsageError, match=cause):
        build_settings(options)
