import json

import pytest

from mac_artifact_check._report.stored import load_report, to_json
from tests.apps.support import CONTENTS, HELPER, MAIN, Zipped, detail, only
from tests.support.builders import check, faults, fixture, make_zip

TICKET = f"{CONTENTS}/CodeResources"
JAR = f"{CONTENTS}/Resources/plugins.zip!/native.jar!/osx"
pytestmark = pytest.mark.usefixtures("test_root_is_apples")


def severities(report):
    return sorted({each.severity for each in report.findings if each.rule == "gatekeeper"})


def notary_log(report):
    return {
        detail(f, "Apple's log says"): f for f in report.findings if detail(f, "Apple's log says")
    }


@pytest.mark.parametrize(
    ("name", "by_default", "ad_hoc", "notarized"),
    [
        ("ad-hoc", ["warning"], [], ["error"]),
        ("self-signed", ["warning"], [], ["error"]),
        ("developer-id", ["note"], ["note"], ["note"]),
        ("stapled", [], [], []),
    ],
)
def test_the_setting_states_the_intent(name, by_default, ad_hoc, notarized, tmp_path):
    path = Zipped(name).save(tmp_path)
    found = [severities(check(path, signing=each)) for each in ("any", "ad-hoc", "notarized")]
    assert found == [by_default, ad_hoc, notarized]


def test_the_warning_quotes_the_dialog_and_names_the_setting(tmp_path):
    finding = only(check(Zipped("ad-hoc").save(tmp_path)), "gatekeeper")
    assert detail(finding, "users see").startswith("Apple could not verify “Tiny”")
    assert "--signing ad-hoc" in finding.severity_reason


def test_an_ad_hoc_helper_demotes_the_app(tmp_path):
    report = check(Zipped("ad-hoc-helper").save(tmp_path))
    assert any("holds code that is not signed with a Dev" in f.message for f in report.findings)
    assert severities(report) == ["warning"]


def test_a_ticket_for_other_code_is_a_warning(tmp_path):
    app = Zipped("developer-id").take(Zipped("stapled"), TICKET)
    report = check(app.save(tmp_path), signing="notarized")
    assert faults(report) == ["warning:gatekeeper"]
    assert not report.artifacts[0].signing[0].stapled


def test_a_ticket_of_an_unknown_version_is_not_checked(tmp_path):
    app = Zipped("stapled")
    app[TICKET] = app[TICKET].replace(b"s8ch\1", b"s8ch\2")
    report = check(app.save(tmp_path), signing="notarized")
    assert faults(report) == [] and any("ticket" in gap.reason for gap in report.not_checked)


def test_the_notary_opens_nested_archives_and_judges_intel_code(tmp_path):
    path = Zipped("with-jar").save(tmp_path)
    for signing, severity in (("any", "warning"), ("notarized", "error")):
        log = notary_log(check(path, signing=signing))
        assert {words: (f.severity, f.paths) for words, f in log.items()} == {
            "The binary is not signed.": (severity, (f"{JAR}/x86_64/liba.dylib",)),
            "The binary is not signed with a valid Developer ID certificate.": (
                severity,
                (f"{JAR}/aarch64/liba.dylib",),
            ),
        }


def test_the_notary_wants_a_timestamp_the_hardened_runtime_and_no_debugging(tmp_path):
    log = notary_log(check(Zipped("careless").save(tmp_path)))
    assert [len(finding.paths) for _, finding in sorted(log.items())] == [2, 2, 5]
    for words, found in zip(("hardened", "get-task-allow", "timestamp"), sorted(log), strict=True):
        assert words in found


def test_an_archive_that_the_notary_cannot_be_shown_is_not_checked(tmp_path):
    app = Zipped("developer-id").put(f"{HELPER}/Contents/Resources/x.zip", b"PK\3\4 cut short")
    assert any("notary would accept" in g.reason for g in check(app.save(tmp_path)).not_checked)


def test_a_bare_program_earns_a_note_unless_it_must_be_notarized(tmp_path):
    path = make_zip(tmp_path / "tool-macos-arm64.zip", {"tool": fixture("tool")})
    assert severities(check(path)) == ["note"]
    assert severities(check(path, signing="ad-hoc")) == []
    assert severities(check(path, signing="notarized")) == ["error"]


def test_the_report_says_who_signed_it_and_survives_storing(tmp_path):
    report = check(Zipped("stapled").save(tmp_path))
    (stored := tmp_path / "report.json").write_text(to_json(report))
    assert json.loads(stored.read_text())["artifacts"][0]["signing"] == [
        {
            "path": "Tiny.app",
            "kind": "app",
            "signature": "developer-id",
            "signer": "Developer ID Application: Test (AAAAAAAAAA)",
            "team": "AAAAAAAAAA",
            "hardened_runtime": True,
            "stapled": True,
        }
    ]
    assert load_report(stored) == report


def test_a_forged_certificate_signature_is_a_broken_seal(tmp_path):
    app = Zipped("developer-id")
    assert app[MAIN].count(b"org.example.Tiny\0") >= 1
    app[MAIN] = app[MAIN].replace(b"org.example.Tiny\0", b"org.example.Tinx\0")
    report = check(app.save(tmp_path))
    assert only(report, "broken-seal").paths == (MAIN,)
    assert report.artifacts[0].signing[0].signature == "invalid"
