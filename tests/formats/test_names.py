import pytest

from mac_artifact_check._formats.detect import described_by_name


@pytest.mark.parametrize(
    ("name", "project", "version", "apple_silicon", "arm64"),
    [
        ("tool-1.2.3-aarch64-apple-darwin.tar.gz", "tool", "1.2.3", [True], True),
        ("tool-1.2.3-x86_64-apple-darwin.tar.gz", "tool", "1.2.3", [False], False),
        ("tool-v1.2.3-x86_64-pc-windows-msvc.zip", "tool", "1.2.3", [False], False),
        ("Tool_1.2.3_Darwin_arm64.TAR.GZ", "tool", "1.2.3", [True], True),
        ("tool-linux-arm64", "tool", "", [False], False),
        ("tool-macos-universal.zip", "tool", "", [True], True),
        ("tool-macos-arm.zip", "tool", "", [True], True),
        ("tool-macos.zip", "tool", "", [True], False),
        ("tool_1.2.3_arm64.deb", "tool", "1.2.3", [False], False),
        ("Tool-1.2.3-arm64.dmg", "tool", "1.2.3", [True], True),
        ("tool-1.0-macosarm64.tar.gz", "tool", "1.0", [True], True),
        ("Tool-1.0-AppleSilicon.zip", "tool", "1.0", [True], True),
        ("tool-1.0.386-macos.zip", "tool", "1.0.386", [True], False),
        ("my-mac-tool-linux-arm64.zip", "my-mac-tool", "", [False], False),
        ("acme-vendor-1.0.0.tgz", "acme-vendor", "1.0.0", [], False),
        ("darwin-arm64.tar.gz", "", "", [True], True),
        ("tool-1.2.3-rc.1.tar.gz", "tool", "1.2.3-rc.1", [], False),
        (
            "apple-sign-0.2.0-aarch64-unknown-linux-musl.tar.gz",
            "apple-sign",
            "0.2.0",
            [False],
            False,
        ),
        ("py_android_tools-1.2.tar.gz", "py_android_tools", "1.2", [], False),
        ("ios-deploy-1.2.zip", "ios-deploy", "1.2", [], False),
        ("tool-linux-x64-1.2.3.tgz", "tool", "1.2.3", [False], False),
        ("tool-1.2.3-linux-x86_64.jar", "tool", "1.2.3", [False], False),
        ("tool-1.2-cp312-cp312-macosx_11_0_arm64.whl", "tool", "1.2", [True], True),
        ("linux-64/tool-1.2-h1234567_0.conda", "tool", "1.2", [False], False),
    ],
)
def test_a_name_gives_its_claims(name, project, version, apple_silicon, arm64):
    package = described_by_name(name)
    claims = package.claims
    assert package.skip_reason
    assert (claims.project, claims.version, claims.arm64) == (project, version, arm64)
    assert [target.apple_silicon for target in claims.targets] == apple_silicon


@pytest.mark.parametrize(
    "name",
    ["SHA256SUMS", "t-darwin-arm64.tar.gz.sha256", "t-darwin-arm64.zip.ASC", "t-1.0-src.tar.gz"],
)
def test_a_side_file_claims_no_platform(name):
    package = described_by_name(name)
    assert (package.format, package.claims.targets) == ("other", ())
