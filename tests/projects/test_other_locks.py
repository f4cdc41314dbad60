import json
from pathlib import Path

import pytest

from mac_artifact_check._doubts.projects import ProjectDoubt
from mac_artifact_check._report.render import render
from tests.formats.support import make_conda
from tests.projects.support import LINUX, MAC, gaps, line_of, packages, problems, put
from tests.support.builders import doubts, fixture, make_zip

MISSING = "missing-dependency"
BUILDS = {"tool-darwin-arm64": "1.0.0", "tool-linux-x64": "1.0.0"}
ON_MAC, ON_LINUX = {"os": ["darwin"], "cpu": ["arm64"]}, {"os": ["linux"], "cpu": ["x64"]}


def npm_lock(entries, section="dependencies", direct="web"):
    listed = {f"node_modules/{name}": fields for name, fields in entries.items()}
    document = {"lockfileVersion": 3, "packages": {"": {section: {direct: "*"}}} | listed}
    return put("package-lock.json", json.dumps(document, indent=2))


@pytest.fixture
def made_on_linux(world):
    return {
        "web": world.npm("web", dependencies={"tool": "1"}, optionalDependencies={"fsevents": "2"}),
        "tool": world.npm("tool", optionalDependencies=BUILDS),
        "tool-linux-x64": world.npm("tool-linux-x64", **ON_LINUX) | {"optional": True},
    }


def mac_build(world, binary="ext.so"):
    return world.npm("tool-darwin-arm64", files={"a.node": fixture(binary)}, **ON_MAC)


def test_an_npm_lock_without_the_macs_build_is_an_error(world, made_on_linux):
    assert "registry does not have" in world.check(npm_lock(made_on_linux)).findings[0].advice
    mac_build(world)
    report = world.check("package-lock.json")
    assert problems(report) == [("error", MISSING, "tool")]
    assert "npm install" in report.findings[0].advice
    line = line_of("package-lock.json", '"node_modules/tool"')
    assert packages(report)["tool 1.0.0"][2:] == (("package-lock.json", line), ("web",))
    assert "tool-linux-x64-1.0.0.tgz" not in world.downloads()

    report = world.check(npm_lock(made_on_linux, "optionalDependencies"))
    assert doubts(report) == {ProjectDoubt.OPTIONAL_PACKAGE}


@pytest.mark.parametrize(("binary", "rules"), [("ext.so", []), ("ext-x86_64.so", ["wrong-arch"])])
def test_the_macs_build_is_found_in_a_nested_folder_and_judged(world, made_on_linux, binary, rules):
    nested = {"tool/node_modules/tool-darwin-arm64": mac_build(world, binary) | {"optional": True}}
    report = world.check(npm_lock(made_on_linux | nested))
    assert problems(report) == [("error", rule, "tool-darwin-arm64") for rule in rules]
    assert rules or not report.not_checked


def test_a_macs_build_with_no_code_is_a_warning(world, made_on_linux):
    empty = world.npm("tool-darwin-arm64", files={"README.md": b"x"}, **ON_MAC)
    report = world.check(npm_lock(made_on_linux | {"tool-darwin-arm64": empty}))
    assert problems(report) == [("warning", "missing-artifact", "tool-darwin-arm64")]


def test_unchanged_packages_are_counted_alike_in_both_places(world, made_on_linux):
    whole = made_on_linux | {"tool-darwin-arm64": mac_build(world)}
    old = put("old/package-lock.json", Path(npm_lock(whole)).read_text())
    text = render(world.check(npm_lock(made_on_linux), baseline=old, fail_on="new"), "text")
    assert "2 packages unchanged" in text
    assert "as in the baseline: 2 packages." in text


@pytest.mark.parametrize("is_private", [True, False])
def test_a_private_npm_package_with_a_public_namesake_is_not_checked(world, is_private):
    world.npm("web")
    address = f"{world.untrusted if is_private else world.registry.url}/web/-/web-1.0.0.tgz"
    fields = {"integrity": f"sha512-{'A' * 86}==", "resolved": address, "version": "1.0.0"}
    resolution = json.dumps({"resolution": {"integrity": fields["integrity"], "tarball": address}})
    pnpm = f"dependencies: {{web: 1.0.0}}\npackages:\n  web@1.0.0: {resolution}\n"
    for lock in (npm_lock({"web": fields}), put("pnpm-lock.yaml", pnpm)):
        assert world.check(lock).verdict == ("pass" if is_private else "incomplete")


def test_a_version_that_only_builds_its_addon_later_is_not_advised(world):
    world.npm("web", "1.1.0", scripts={"install": "node-gyp rebuild"})
    world.npm("web", "1.2.0", files={"a.node": fixture("ext.so")})
    files = {"a.node": fixture("ext-unsigned.so"), "index.js": b"require('./a.node')"}
    [finding] = world.check(npm_lock({"web": world.npm("web", files=files)})).findings
    assert "Use web 1.2.0" in finding.advice


def test_a_required_package_for_linux_is_an_error(world):
    report = world.check(npm_lock({"web": world.npm("web", **ON_LINUX)}))
    assert problems(report) == [("error", MISSING, "web")]
    assert "optionalDependencies" in report.findings[0].advice


def test_an_npm_lock_of_version_1(world, made_on_linux):
    entries = {
        name: {"version": "1.0.0", "optional": "linux" in name, "integrity": fields["integrity"]}
        for name, fields in made_on_linux.items()
    }
    entries["web"]["requires"], entries["tool"]["requires"] = {"tool": "1"}, BUILDS
    put("package-lock.json", json.dumps({"lockfileVersion": 1, "dependencies": entries}))
    assert problems(world.check("package-lock.json")) == [("error", MISSING, "tool")]


def test_a_name_cannot_lead_to_another_path_of_the_registry(world):
    report = world.check(npm_lock({"web": {"name": "../admin", "version": "1.0.0"}}))
    assert "No registry could hold" in "".join(gaps(report).values())
    assert not world.registry.requests


@pytest.mark.parametrize(
    ("is_listed", "problem"), [(True, ("error", MISSING)), (False, ("warning", "missing-artifact"))]
)
def test_a_pnpm_lock_without_the_macs_build(world, is_listed, problem):
    builds = {"tool-darwin-x64": "1.0.0", "tool-linux-x64": "1.0.0"}
    world.npm("tool", optionalDependencies=builds | (BUILDS if is_listed else {}))
    lock = f"""\
lockfileVersion: '9.0'
importers:
  .:
    devDependencies:
      tool: {{specifier: ^1, version: 1.0.0(peer@2.0.0)}}
packages:
  tool@1.0.0:
    resolution: {{integrity: {world.integrity["tool"]}}}
  tool-darwin-x64@1.0.0: {{resolution: {{}}, os: [darwin], cpu: [x64]}}
  tool-linux-x64@1.0.0: {{resolution: {{}}, os: [linux]}}
snapshots:
  tool@1.0.0(peer@2.0.0):
    optionalDependencies: {json.dumps(builds)}
  tool-darwin-x64@1.0.0: {{optional: true}}
  tool-linux-x64@1.0.0: {{optional: true}}
"""
    report = world.check(put("pnpm-lock.yaml", lock))
    assert problems(report) == [(*problem, "tool")]
    assert packages(report)["tool 1.0.0"].location.line == 7


def test_pixi_lock(world):
    world.python("intel", tags=[MAC], binary="ext-x86_64.so")
    conda = f"{world.untrusted}/conda-forge/osx-arm64/python-3.12.1-h1_0.conda"
    wheel = f"{world.untrusted}/intel-1.0-{MAC}.whl"
    lock = f"""\
version: 6
environments:
  default:
    packages:
      osx-arm64:
      - conda: {conda}
      - pypi: {wheel}
packages:
- conda: {conda}
- pypi: {wheel}
  name: intel
  version: '1.0'
"""
    report = world.check(put("pixi.lock", lock))
    assert problems(report) == [("error", "wrong-arch", "intel")]
    assert world.registry.hits("/conda/conda-forge/osx-arm64/python-3.12.1-h1_0.conda")
    report = world.check(put("pixi.lock", f"{lock}  sha256: {'a' * 64}\n"))
    assert "another registry" in gaps(report)[f"intel-1.0-{MAC}.whl"]
    [finding] = world.check(put("pixi.lock", lock.replace("osx-arm64:", "linux-64:"))).findings
    assert (finding.severity, "platform add osx-arm64" in finding.advice) == ("error", True)


def test_a_locked_package_that_was_not_fetched_is_not_asked_for_again(world, tmp_path):
    package = make_conda(tmp_path, {"lib/ext.so": fixture("ext-rpath.so")}, depends=["base"])
    world.registry.serve("/conda/own/osx-arm64/demo-1.0-0.conda", package.read_bytes())
    listed = [
        {"conda": f"{world.untrusted}/own/osx-arm64/{name}-1.0-0.conda"}
        for name in ("demo", "base")
    ]
    lock = {"environments": {"default": {"packages": {"osx-arm64": listed}}}}
    report = world.check(put("pixi.lock", json.dumps(lock)))
    assert gaps(report)["demo-1.0-0.conda"].endswith("from base, which could not be fetched.")


def test_gradle_lockfile(world, tmp_path):
    for version, binary in (("1.0", "liba-unsigned.dylib"), ("1.1", "liba.dylib")):
        jar = make_zip(tmp_path / "a.jar", {"darwin-aarch64/liba.dylib": fixture(binary)})
        world.registry.add_maven("org.demo:native", version, jar.read_bytes())
    world.registry.add_maven("org.demo:bom", "1.0", suffix=".pom")
    lines = (
        "# locked\norg.demo:bom:1.0=runtimeClasspath\norg.demo:lint:1.0=checkstyle\n"
        "org.demo:native:1.0=compileClasspath,runtimeClasspath\nempty=other\n"
    )
    report = world.check(put("gradle.lockfile", lines))
    assert problems(report) == [("error", "bad-signature", "org.demo:native")]
    assert "Use org.demo:native 1.1" in report.findings[0].advice
    assert set(packages(report)) == {"org.demo:bom 1.0", "org.demo:native 1.0"}


def test_an_empty_main_jar_that_names_macs_is_no_fault(world, tmp_path):
    jar = make_zip(tmp_path / "a.jar", {"META-INF/MANIFEST.MF": ""})
    world.registry.add_maven("org.demo:dns-native-macos", "1.0", jar.read_bytes())
    assert problems(world.check(put("gradle.lockfile", "org.demo:dns-native-macos:1.0"))) == []


NATIVE = {"darwin-aarch64/liba.dylib": fixture("liba-unsigned.dylib")}
CLASSES = {"org/fast/Fast.class": b""}
LOOKS_UP, CALLS = {"org/rpc/A.class": b"org.fast.Fast"}, {"org/rpc/A.class": b"org/fast/Fast"}


@pytest.mark.parametrize(
    ("own", "users", "terms", "severity", "route"),
    [
        (CLASSES, LOOKS_UP, "", "warning", "org.demo:web"),
        (CLASSES, CALLS, "", "error", "org.demo:web"),
        (CLASSES, {"README": b""}, "", "error", "org.demo:web"),
        ({}, LOOKS_UP, "", "error", "org.demo:web"),
        (CLASSES, LOOKS_UP, "<optional>true</optional>", "error", "the project itself"),
        (CLASSES, LOOKS_UP, "<scope>provided</scope>", "error", "the project itself"),
    ],
)
def test_a_jar_that_its_dependents_do_not_call_is_a_warning(
    world, tmp_path, own, users, terms, severity, route
):
    def needs(name, more=""):
        named = f"<groupId>org.demo</groupId><artifactId>{name}</artifactId>"
        return f"<dependencies><dependency>{named}{more}</dependency></dependencies>"

    jars = {"web": (CALLS, needs("rpc")), "rpc": (users, needs("fast", terms))}
    for name, (files, pom) in (jars | {"fast": (NATIVE | own, "")}).items():
        jar, pom_file = make_zip(tmp_path / "a.jar", files), f"<project>{pom}</project>"
        world.registry.add_maven(f"org.demo:{name}", "1.0", jar.read_bytes())
        world.registry.add_maven(f"org.demo:{name}", "1.0", pom_file.encode(), suffix=".pom")
    put("gradle.lockfile", "org.demo:web:1.0\norg.demo:rpc:1.0\n")
    world.check("gradle.lockfile")
    assert not any(path.endswith(".pom") for path, _ in world.registry.requests)

    put("gradle.lockfile", "org.demo:web:1.0\norg.demo:rpc:1.0\norg.demo:fast:1.0\n")
    report = world.check("gradle.lockfile")
    assert problems(report) == [(severity, "bad-signature", "org.demo:fast")]
    assert doubts(report) == ({ProjectDoubt.NOT_CALLED} if severity == "warning" else set())
    assert packages(report)["org.demo:fast 1.0"].route == route
    assert world.check("gradle.lockfile", required=("liba.dylib",)).verdict == "fail"


PURLS = {"web": "pkg:npm/web@1.0.0", "cuda": "pkg:pypi/cuda@1.0", "libc": "pkg:deb/debian/libc@2"}
CYCLONEDX = {
    "bomFormat": "CycloneDX",
    "metadata": {"component": {"bom-ref": "app"}},
    "components": [{"bom-ref": name, "name": name, "purl": purl} for name, purl in PURLS.items()],
    "dependencies": [{"ref": "app", "dependsOn": ["web"]}, {"ref": "web", "dependsOn": ["cuda"]}],
}
SPDX = {
    "spdxVersion": "SPDX-2.3",
    "packages": [
        {"SPDXID": n, "name": n, "externalRefs": [{"referenceType": "purl", "referenceLocator": p}]}
        for n, p in PURLS.items()
    ],
    "relationships": [
        {"spdxElementId": one, "relationshipType": kind, "relatedSpdxElement": other}
        for one, kind, other in map(
            str.split, ("doc DESCRIBES app", "app DEPENDS_ON web", "cuda DEPENDENCY_OF web")
        )
    ],
}


@pytest.mark.parametrize("document", [CYCLONEDX, SPDX], ids=["CycloneDX", "SPDX"])
def test_a_gap_in_an_sbom_is_a_warning(world, document):
    world.npm("web")
    world.python("cuda", tags=[LINUX])
    report = world.check(put("app.json", json.dumps(document, indent=1)))
    assert problems(report) == [("warning", MISSING, "cuda")]
    assert doubts(report) == {ProjectDoubt.MADE_ELSEWHERE}
    assert packages(report)["cuda 1.0"][2:] == (
        ("app.json", line_of("app.json", "cuda@")),
        ("web",),
    )
    assert list(gaps(report)) == ["libc"]


def test_a_lock_that_is_not_named_alone_is_skipped(world):
    put("dist/sbom.json", json.dumps(CYCLONEDX))
    put("dist/liba.dylib", fixture("liba.dylib"))
    for specs in (["dist"], ["dist/*.json"], ["dist/sbom.json", "dist/liba.dylib"]):
        report = world.check(*specs)
        assert [each.skipped for each in report.artifacts if each.name == "sbom.json"] == [True]
        is_told = any("`mac-artifact-check check dist/sbom.json`" in n for n in report.notices)
        assert is_told == (specs != ["dist"])
    assert not world.registry.requests


def test_a_manifest_is_answered_with_its_lock(world):
    assert "check package-lock.json`" in world.check(put("package.json", "{}")).notices[0]
    put("pnpm-lock.yaml", "")
    for spec in ("package.json", "."):
        assert "check pnpm-lock.yaml`" in world.check(spec).notices[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("uv.lock", "version = [", "not a valid uv lock"),
        ("uv.lock", "", "it is empty"),
        ("pnpm-lock.yaml", "dependencies: {ms: 2.1.3}", "no entry for ms 2.1.3"),
        ("package-lock.json", '{"packages": {"node_modules/a": {"name": 1}}}', "wrong kind"),
        ("package-lock.json", "{}", "'lockfileVersion' is missing"),
        ("pnpm-lock.yaml", "- " * 100_000, "nested more deeply"),
        ("gradle.lockfile", "nonsense", "gradle.lockfile:1"),
        ("bom.json", "{}", "neither CycloneDX nor SPDX"),
        ("yarn.lock", "", "is not supported"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_lock_is_refused_with_its_cause(world, name, text, cause):
    report = world.check(put(name, text))
    assert report.verdict == "incomplete"
    assert cause in gaps(report)[name]
