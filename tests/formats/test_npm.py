import pytest

from mac_artifact_check._loaders.hosts import NODE
from tests.formats.support import gaps, make_npm, make_tar, refusal
from tests.support.builders import check, faults, fixture

MAC = {"os": ["darwin"], "cpu": ["arm64"]}
ARM, INTEL, LINUX = fixture("liba.dylib"), fixture("liba-x86_64.dylib"), fixture("ext-linux.so")
BUILDS = {"scripts": {"install": "node-gyp-build"}}
GYP = {"dependencies": {"node-gyp-build": "^4"}}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (MAC, []),
        ({"os": "darwin", "cpu": ["!ia32"]}, []),
        ({"os": 7, "cpu": {}, "bin": [1], "scripts": "x", "dependencies": []}, []),
        (MAC | {"cpu": ["aarch64"]}, ["error:bad-tag"]),
        (MAC | {"cpu": ["x64"]}, ["error:bad-tag"]),
        (MAC | {"os": ["macos"]}, ["error:bad-tag"]),
        (MAC | {"libc": ["glibc"]}, ["error:bad-tag"]),
    ],
)
def test_os_and_cpu_must_be_nodes_words(tmp_path, fields, expected):
    path = make_npm(tmp_path, {"a.node": ARM}, name="@demo/darwin-arm64", **fields)
    assert faults(check(path)) == expected


def test_another_platforms_package_is_skipped(tmp_path):
    assert check(make_npm(tmp_path, {"a.node": LINUX}, os=["linux"])).artifacts[0].skipped


@pytest.mark.parametrize(
    ("files", "fields", "expected"),
    [
        ({"darwin-arm64": ARM, "darwin-x64": INTEL, "linux-x64": LINUX}, {}, []),
        ({"ios-arm64": fixture("liba-ios.dylib"), "darwin-arm64": ARM}, {}, []),
        ({"darwin-x64+arm64": fixture("liba-fat.dylib")}, {}, []),
        ({"darwin-x64+arm64": INTEL}, {}, ["error:wrong-arch"]),
        ({"darwin-arm64": INTEL, "darwin-x64": INTEL}, BUILDS, ["error:wrong-arch"]),
        ({"darwin-arm64": LINUX}, {}, ["error:wrong-platform"]),
        ({"darwin-x64": INTEL}, BUILDS, ["warning:wrong-arch"]),
    ],
)
def test_prebuild_folders(tmp_path, files, fields, expected):
    prebuilds = {f"prebuilds/{folder}/a.node": data for folder, data in files.items()}
    assert faults(check(make_npm(tmp_path, prebuilds, **fields))) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ["error:not-executable"]),
        ({"bin": "./bin/tool"}, []),
        ({"bin": {"tool": "bin/tool"}}, []),
        ({"directories": {"bin": "bin"}}, []),
        ({"scripts": {"postinstall": "chmod +x bin/tool"}}, ["warning:not-executable"]),
    ],
)
def test_only_bin_gets_an_exec_bit_from_npm(tmp_path, fields, expected):
    assert faults(check(make_npm(tmp_path, {"bin/tool": fixture("tool")}, **fields))) == expected


@pytest.mark.parametrize(
    ("pins", "expected"),
    [
        ({"@demo/darwin-arm64": "1.0.0"}, []),
        ({"@demo/darwin-arm64": "0.9.0"}, ["error:bad-tag"]),
        (
            {"@demo/darwin-x64": "1.0.0", "@demo/linux-x64": "1.0.0"},
            ["error:bad-tag", "warning:missing-artifact"],
        ),
    ],
)
def test_a_platform_package_must_match_its_parents_pin(tmp_path, pins, expected):
    parent = make_npm(tmp_path, {}, name="parent", optionalDependencies=pins)
    child = make_npm(tmp_path, {"a.node": ARM}, name="@demo/darwin-arm64", **MAC)
    assert faults(check(parent, child)) == expected


@pytest.mark.parametrize(
    ("files", "fields", "expected"),
    [
        ({"a.node": ARM}, MAC | {"main": "./a.node"}, []),
        ({}, MAC | {"main": "a.node"}, ["error:missing-artifact"]),
        ({}, MAC | BUILDS | {"main": "a.node"}, []),
        ({"prebuilds/darwin-arm64/a.node": ARM}, GYP, []),
        ({"prebuilds/darwin-x64+arm64/a.node": ARM}, GYP, []),
        ({"prebuilds/darwin-aarch64/a.node": ARM}, {}, []),
        ({"prebuilds/darwin-aarch64/a.node": ARM}, GYP, ["error:missing-artifact"]),
        ({"prebuilds/darwin-aarch64/a.node": ARM}, GYP | BUILDS, ["warning:missing-artifact"]),
        ({}, {"optionalDependencies": {"a-darwin-x64": "1"}}, ["warning:missing-artifact"]),
        ({}, {"optionalDependencies": {"a-darwin-x64": "1", "a-darwin-universal": "1"}}, []),
    ],
)
def test_node_must_find_an_addon(tmp_path, files, fields, expected):
    assert faults(check(make_npm(tmp_path, files, **fields))) == expected


def test_a_parent_alone_names_what_was_not_seen(tmp_path):
    parent = make_npm(tmp_path, {}, optionalDependencies={"@demo/darwin-arm64": "1.0.0"})
    assert "@demo/darwin-arm64" in gaps(check(parent))


def test_a_broken_manifest_is_named(tmp_path):
    path = make_tar(tmp_path / "demo-1.0.0.tgz", {"package/package.json": "{"})
    assert "package.json is not valid JSON" in refusal(check(path))


def test_node_exports_its_api_and_bundled_libraries():
    ours = ["_napi_call_function", "_uv_close", "__ZNK2v85Value8IsStringEv", "_inflate", "_SSL_new"]
    assert list(filter(NODE.match, [*ours, "_lzma_code", "__ZN7leveldb2DB4OpenEv"])) == ours


def test_the_top_folder_may_have_any_name(tmp_path):
    files = {"demo/package.json": '{"bin": "tool"}', "demo/tool": fixture("tool")}
    report = check(make_tar(tmp_path / "demo-1.0.0.tgz", files, dict.fromkeys(files, 0o644)))
    assert (report.artifacts[0].format, faults(report)) == ("npm", [])
