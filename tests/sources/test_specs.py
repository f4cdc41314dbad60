from base64 import b64encode
from dataclasses import replace
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mac_artifact_check._clients.addresses import is_loopback
from mac_artifact_check._errors import LimitError, SourceError
from mac_artifact_check._limits import Limits
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.purl import parse
from mac_artifact_check._sources.registry import MIRROR_VARIABLES, Registry
from mac_artifact_check._sources.specs import previous, published_before
from tests.sources.helpers import failure, names

WHEEL = "demo-1.0-py3-none-any.whl"
SPECS = {
    "pypi": "pkg:pypi/demo",
    "maven": "pkg:maven/org.acme/demo",
    "npm": "pkg:npm/demo",
    "conda": "pkg:conda/demo?channel=conda-forge",
}


def publish(registry):
    registry.add_pypi(WHEEL)
    registry.add_maven("org.acme:demo", "1.0")
    registry.add_npm("demo", "1.0.0")
    registry.add_conda("demo-1.0-0.conda")


@pytest.mark.parametrize(
    ("spec", "shown"),
    [
        ("dist/a?.whl", "dist/a?.whl"),
        ("https://me:secret@host.test/@a/b.tgz?sig=x@secret#y", "https://host.test/@a/b.tgz"),
        ("https://me:se/cr#et@host.test/a", "https://host.test/a"),
        ("https://secret@host.test:8/a", "https://host.test:8/a"),
        ("https://host.test:8/a@1?secret", "https://host.test:8/a@1"),
        ("pkg:npm/@a/b@1", "pkg:npm/@a/b@1"),
        (
            "pkg:maven/g/a@1?repository_url=https://me:se&cret@host.test/m?k=secret&type=exe",
            "pkg:maven/g/a@1?repository_url=https://host.test/m&type=exe",
        ),
        (
            "pkg:pypi/a?repository_url=https%3A%2F%2Fme%3Asecret%40host.test",
            "pkg:pypi/a?repository_url=https://host.test",
        ),
        (
            "pkg:pypi/a?repository_url=me:secret@host.test/simple",
            "pkg:pypi/a?repository_url=host.test/simple",
        ),
        (
            "pkg:pypi/a?repository_url=https://me:se%40c%2Fret@host.test",
            "pkg:pypi/a?repository_url=https://host.test",
        ),
        (
            f"pkg:conda/a?channel=https://host.test/t/ab-{'0' * 30}/mine",
            "pkg:conda/a?channel=https://host.test/t/***/mine",
        ),
        ("git+https://secret@host.test/a", "git+https://host.test/a"),
    ],
)
def test_a_spec_is_shown_without_its_secrets(spec, shown):
    assert display(spec) == shown


@given(st.sampled_from(list(MIRROR_VARIABLES)), st.text("ab1./@:?&=#%[ \n\0é", max_size=20))
def test_any_package_url_is_read_or_refused_in_one_line(kind, text):
    assert display(f"pkg:{kind}/{text}").isprintable()
    try:
        purl = parse(f"pkg:{kind}/{text}")
    except SourceError as refusal:
        assert str(refusal).isprintable()
    else:
        assert parse(str(purl)) == purl


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("pkg:pypi/demo==1.0", "pkg:pypi/NAME[@VERSION]"),
        ("pkg:pypi/demo@", "pkg:pypi/NAME[@VERSION]"),
        ("pkg:maven/org.acme:demo:1.0", "pkg:maven/GROUP/ARTIFACT[@VERSION]"),
        ("pkg:maven/g/a@1?clasifier=x", "no qualifier 'clasifier'; it takes classifier, type"),
        ("pkg:maven/g/a@1?classifier=../x", "invalid classifier"),
        ("pkg:conda/a?type=zip", "conda or tar.bz2"),
        ("pkg:npm/a?repository_url=file:///tmp", "not a repository's http(s) address"),
    ],
)
def test_a_slip_is_named_before_any_request(spec, message, registry, settings):
    assert message in failure(spec, settings)
    assert registry.requests == []


@pytest.mark.parametrize("escape", [str, quote])
def test_a_password_in_a_qualifier_reaches_its_repository(escape, registry, settings):
    publish(registry)
    registry.authorization = "Basic " + b64encode(b"me:a@b/c").decode()
    address = escape(settings.pypi_url.replace("//", "//me:a%40b%2Fc@"))
    assert names(f"pkg:pypi/demo?repository_url={address}", settings) == [WHEEL]
    assert names(previous(f"pkg:pypi/demo@2?repository_url={address}", settings, ""), settings)
    error = failure(f"pkg:pypi/demo@2?repository_url={address}", settings)
    assert error.startswith(f"pkg:pypi/demo@2?repository_url={settings.pypi_url} was not found")


def test_case_and_blanks_do_not_matter(registry, settings):
    publish(registry)
    assert names(" PKG:PyPI/Demo@1.0 \r\n", settings) == [WHEEL]


@pytest.mark.parametrize("kind", SPECS)
def test_the_spec_then_the_settings_then_the_variable_pick_the_mirror(
    kind, registry, elsewhere, settings, monkeypatch
):
    spec, mirror = SPECS[kind], f"{elsewhere.url}/{kind}/"
    publish(elsewhere)
    monkeypatch.setenv(MIRROR_VARIABLES[kind][0], mirror)
    assert names(spec, replace(settings, **{f"{kind}_url": None}))
    assert "was not found" in failure(spec, settings)
    assert names(f"{spec}{'&' if '?' in spec else '?'}repository_url={mirror}", settings)


@pytest.mark.parametrize("kind", SPECS)
@pytest.mark.parametrize(
    ("variables", "header"),
    [({"USERNAME": "me", "PASSWORD": "pw\n"}, "Basic bWU6cHc="), ({"TOKEN": "t"}, "Bearer t")],
)
def test_a_private_repository(kind, variables, header, registry, settings, monkeypatch):
    publish(registry)
    registry.authorization = header
    assert f"MAC_ARTIFACT_CHECK_{kind.upper()}_USERNAME" in failure(SPECS[kind], settings)
    for name, value in variables.items():
        monkeypatch.setenv(f"MAC_ARTIFACT_CHECK_{kind.upper()}_{name}", value)
    assert names(SPECS[kind], settings)


def test_credentials_never_reach_the_public_registry(registry, monkeypatch):
    monkeypatch.setenv("MAC_ARTIFACT_CHECK_MAVEN_TOKEN", "secret")
    for named in (None, f"{registry.url}/maven"):
        Registry("maven", named, f"{registry.url}/maven", Settings()).read("x")
    assert registry.requests == [("/maven/x", None)] * 2


def test_credentials_do_not_follow_an_index_to_another_host(registry, elsewhere, settings):
    registry.add_pypi(WHEEL, url=elsewhere.serve("/w", b"wheel"))
    registry.authorization = "Basic bWU6cEA="
    private = replace(settings, pypi_url=settings.pypi_url.replace("//", "//me:p%40@"))
    assert names("pkg:pypi/demo", private) == [WHEEL]
    assert elsewhere.requests == [("/w", None)]
    assert "me:" not in failure("pkg:pypi/other", private)


@pytest.mark.parametrize("kind", SPECS)
@pytest.mark.parametrize("junk", [b"\xff<", b"[1]", b'{"versions": {"1.0.0": 1}, "files": 1'])
def test_a_garbled_index_is_one_line(kind, junk, registry, settings):
    publish(registry)
    for path, reply in registry.replies.items():
        registry.replies[path] = reply._replace(body=junk)
    assert any(w in failure(SPECS[kind], settings) for w in ("registry's format", "damaged"))


@pytest.mark.parametrize("kind", SPECS)
def test_every_request_survives_a_drop_and_a_5xx(kind, registry, settings):
    publish(registry)
    for path in registry.replies:
        registry.fail(path, "drop", 502)
    assert names(SPECS[kind], settings)


@pytest.mark.parametrize("kind", SPECS)
def test_every_registry_verifies_its_digest(kind, registry, settings):
    publish(registry)
    for path in registry.replies:
        if path.endswith((".whl", ".jar", ".tgz", ".conda")):
            registry.serve(path, b"swapped")
    assert "does not match its published" in failure(SPECS[kind], settings)


def test_an_index_page_is_bounded(registry, settings):
    publish(registry)
    small = replace(settings, limits=Limits(read_bytes=10))
    assert "read-bytes" in failure("pkg:pypi/demo", small, LimitError)


@pytest.mark.parametrize("spec", ["dist", "https://host.test/a.whl", "s3://b/k", "artifact:x"])
def test_plain_files_have_no_history(spec, settings):
    assert previous(spec, settings, "1.0") is None


@pytest.mark.parametrize(
    ("format", "project", "expected"),
    [
        ("wheel", "demo", "pkg:pypi/demo@1.0"),
        ("jar", "org.acme:demo", "pkg:maven/org.acme/demo@1.0"),
        ("npm", "demo", "pkg:npm/demo@1.0.0"),
        ("conda", "demo", "pkg:conda/demo@1.0"),
        ("wheel", "unpublished", None),
        ("jar", "org.acme:unpublished", None),
        ("jar", "demo", None),
        ("wheel", "demo?repository_url=x", None),
        ("archive", "demo", None),
    ],
)
def test_what_was_published_before_a_local_build(format, project, expected, registry, settings):
    publish(registry)
    assert published_before(format, project, "2.0.0", "", settings) == expected


def test_an_outage_is_not_taken_for_a_first_release(registry, settings):
    registry.fail("/pypi/demo/", *[503] * 5)
    with pytest.raises(SourceError, match="503"):
        published_before("wheel", "demo", "2.0", "", settings)


def test_what_counts_as_loopback():
    hosts = ("localhost", "127.0.0.1:8", "[::1]", "localhost.test", "127.0.0.1@host.test", "[")
    assert [is_loopback(f"http://{host}/") for host in hosts] == [True] * 3 + [False] * 3
