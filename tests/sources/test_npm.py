import hashlib

import pytest

from mac_artifact_check._model import Target
from mac_artifact_check._sources.specs import previous, resolve
from tests.sources.helpers import failure, fetched, names


@pytest.mark.parametrize(
    ("suffix", "version"), [("", "1.0.0"), ("@next", "2.0.0-rc.1"), ("@v1.0.0", "1.0.0")]
)
@pytest.mark.parametrize("scope", ["@acme", "%40acme"])
def test_versions_and_tags(scope, suffix, version, registry, settings):
    registry.add_npm("@acme/Demo", "1.0.0")
    registry.add_npm("@acme/Demo", "2.0.0-rc.1", latest=False)
    [file] = fetched(f"pkg:npm/{scope}/Demo{suffix}", settings)
    assert (file.name, file.project) == (f"acme-Demo-{version}.tgz", "@acme/Demo")


def test_unknown_names(registry, settings):
    registry.add_npm("demo", "1.0.0")
    assert "no such package" in failure("pkg:npm/other", settings)
    assert "the latest is 1.0.0" in failure("pkg:npm/demo@1.0", settings)


def test_an_old_package_is_verified_by_its_shasum(registry, settings):
    registry.add_npm("demo", "1.0.0", integrity=None, shasum=hashlib.sha1(b"other").hexdigest())
    assert "published sha1" in failure("pkg:npm/demo", settings)


@pytest.mark.parametrize(
    ("child", "wanted"),
    [
        ("@demo/darwin-arm64", "1.0.0"),
        ("demo-darwin-universal", "^1.0.0"),
        ("@acme/cli-darwin", "1.0.0"),
        ("demo-aarch64-apple-darwin", ">=0.9 <2"),
    ],
)
def test_the_mac_package_is_fetched_and_the_others_are_named(child, wanted, registry, settings):
    others = dict.fromkeys(("@demo/darwin-x64", "@demo/linux-arm64-gnu"), "1.0.0")
    unrelated = {"fsevents": "~2.3.2", "@bundler/darwin-arm64": "4.0.0", "win-ca": "1.0.0"}
    registry.add_npm("demo", "1.0.0", optional={child: wanted} | others | unrelated)
    registry.add_npm(child, "1.0.0")
    registry.add_npm(child, "2.0.0")
    files = fetched("pkg:npm/demo", settings)
    assert [(file.project, file.version) for file in files] == [("demo", "1.0.0"), (child, "1.0.0")]
    sources, notices = resolve("pkg:npm/demo", settings)
    assert notices == [] and [source.targets for source in sources if not source.fetch] == [
        (Target("", "darwin-x64", False),),
        (Target("", "linux-arm64-gnu", False),),
    ]


def test_a_child_under_an_alias(registry, settings):
    registry.add_npm("demo", "1.0.0-darwin-arm64")
    registry.add_npm("demo", "1.0.0", optional={"demo-darwin-arm64": "npm:demo@1.0.0-darwin-arm64"})
    assert names("pkg:npm/demo", settings) == ["demo-1.0.0.tgz", "demo-1.0.0-darwin-arm64.tgz"]


@pytest.mark.parametrize("published", ["0.9.0", None])
def test_a_mac_package_that_was_never_published(published, registry, settings):
    registry.add_npm("demo", "1.0.0", optional={"demo-darwin-arm64": "1.0.0"})
    if published:
        registry.add_npm("demo-darwin-arm64", published)
    (_, child), [notice] = resolve("pkg:npm/demo", settings)
    assert child[1:7] == (None, None, "npm", "demo-darwin-arm64", "1.0.0", ())
    assert "demo-darwin-arm64@1.0.0 on Apple Silicon, which is not published" in notice


def test_a_pin_on_another_tool_s_platform_is_no_build_matrix(registry, settings):
    registry.add_npm("bundler-plugin", "1.0.0", optional={"@bundler/bundler-linux-x64": "4.0.0"})
    assert len(resolve("pkg:npm/bundler-plugin", settings).files) == 1


@pytest.mark.parametrize(
    ("checked", "expected"),
    [("2.0.0", "1.10.0"), ("2.0.0-rc.10", "2.0.0-rc.9"), ("latest", "1.10.0"), ("1.9.0", None)],
)
def test_previous(checked, expected, registry, settings):
    for version in ("1.10.0", "1.9.0", "2.0.0-rc.9", "2.0.0-rc.10", "2.0.0"):
        registry.add_npm("demo", version)
    found = previous(f"pkg:npm/demo@{checked}", settings, "")
    assert found == (expected and f"pkg:npm/demo@{expected}")
