"""The readers of signatures, requirements and tickets, and what they refuse to believe."""

import hashlib
import io
import plistlib

import pytest
from asn1crypto import cms, core, x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz import fuzz_bundle, fuzz_codesign
from mac_artifact_check._codesign.blobs import Slot
from mac_artifact_check._codesign.bundles import sealed_bundle_of
from mac_artifact_check._codesign.certificates import apples_certificates, build_chain
from mac_artifact_check._codesign.code import read_code
from mac_artifact_check._codesign.identity import SignerKind, kind_of
from mac_artifact_check._codesign.plists import read_plist
from mac_artifact_check._codesign.requirement import meets
from mac_artifact_check._codesign.signer import has_developer_id, signer_of
from mac_artifact_check._codesign.ticket import read_ticket
from mac_artifact_check._limits import Limits
from tests.apps.support import CONTENTS, KIT, MAIN, Zipped
from tests.fixtures.apps import authority
from tests.support.builders import fixture

SEEDS = list(fuzz_codesign.seeds())


def signature_of(name):
    data = Zipped(name)[MAIN]
    return read_code(lambda: io.BytesIO(data), len(data), Limits())[0].signature


def test_the_pinned_roots_are_apples_and_issue_the_pinned_authorities():
    first, second, *authorities = apples_certificates()
    assert [hashlib.sha256(root).hexdigest() for root in (first, second)] == [
        "b0b1730ecbc7ff4505142c49f1295e6eda6bcaed7e2c68c5be91b5a11001f024",
        "63343abfb89a6a03ebb57e9b3f5fa7be7c4f5c756f3017b3a8c488c3653e9179",
    ]
    assert [build_chain(each, ()).certificates[-1].der for each in authorities] == [first, first]


def test_names_and_extensions_prove_nothing_without_apples_root():
    signer = signer_of(signature_of("developer-id"))
    assert signer.name.startswith("Developer ID Application")
    assert (signer.kind, signer.team) == (SignerKind.OTHER, "")
    assert not read_ticket(Zipped("stapled")[f"{CONTENTS}/CodeResources"]).from_apple


def message_listing(directory, text):
    """A signed message whose list of code directory hashes is this text."""
    signer = authority.issue("Leaf", key=ec.generate_private_key(ec.SECP256R1()))
    message = cms.ContentInfo.load(signature_of("developer-id").cms)
    info, leaf = message["content"]["signer_infos"][0], x509.Certificate.load(signer.der())
    message["content"]["certificates"] = [leaf]
    info["sid"] = {
        "issuer_and_serial_number": {"issuer": leaf.issuer, "serial_number": leaf.serial_number}
    }
    attributes = cms.CMSAttributes(
        [
            {"type": "message_digest", "values": [hashlib.sha256(directory.data).digest()]},
            {"type": "1.2.840.113635.100.9.1", "values": [core.OctetString(text)]},
        ]
    )
    info["signature"] = signer.key.sign(attributes.dump(), ec.ECDSA(hashes.SHA256()))
    info["signed_attrs"], info["unsigned_attrs"] = attributes, None
    return message.dump(force=True)


def test_cloud_signing_lists_its_hashes_without_an_xml_declaration():
    signature = signature_of("developer-id")

    def kind_with(text):
        parts = {**signature.parts, Slot.CMS: bytes(8) + message_listing(signature.best, text)}
        return signer_of(signature._replace(parts=parts)).kind

    def listing(cdhash):
        return plistlib.dumps({"cdhashes": [cdhash]}).partition(b"\n")[2]

    assert kind_with(listing(signature.best.cdhash)) is SignerKind.OTHER
    assert kind_with(listing(bytes(20))) is SignerKind.INVALID
    assert kind_with(b"in a form that we do not know") is SignerKind.UNKNOWN


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"\r\n ", b"<!-- a comment -->"])
def test_a_property_list_may_start_in_any_way_that_xml_allows(start):
    text = plistlib.dumps({"a": 1}).partition(b"\n")[2]
    assert read_plist(start + text + b"\0") == {"a": 1}


def test_a_developer_cannot_issue_certificates(monkeypatch):
    root = authority.issue("Root")
    monkeypatch.setattr(
        "mac_artifact_check._codesign.certificates.apples_certificates", lambda: (root.der(),)
    )
    kinds = []
    for usage, marker in ((None, "2.6"), (authority.CODE_SIGNING, "2.6"), (None, "2.1")):
        issuer = authority.issue("Issuer", root, marker, usage=usage, key=root.key)
        leaf = authority.issue("Leaf", issuer, "1.13", "T", authority.CODE_SIGNING, root.key)
        kinds.append(kind_of(build_chain(leaf.der(), (issuer.der(),))))
    assert kinds == [SignerKind.DEVELOPER_ID, SignerKind.OTHER, SignerKind.OTHER]


@pytest.mark.usefixtures("test_root_is_apples")
def test_a_ticket_holds_only_as_it_was_signed():
    data, cdhash = (
        Zipped("stapled")[f"{CONTENTS}/CodeResources"],
        signature_of("stapled").best.cdhash,
    )
    assert read_ticket(data) == ({cdhash}, True)
    assert read_ticket(data.replace(cdhash, bytes(20))) == ({bytes(20)}, False)


@pytest.mark.usefixtures("test_root_is_apples")
@pytest.mark.parametrize(
    ("requirement", "expected"),
    [
        (
            'identifier "org.example.Tiny" and anchor apple generic and '
            "certificate 1[field.1.2.840.113635.100.6.2.6] /* exists */ and "
            "certificate leaf[field.1.2.840.113635.100.6.1.13] /* exists */ and "
            "certificate leaf[subject.OU] = AAAAAAAAAA",
            True,
        ),
        ('certificate leaf[subject.OU] = "BBBBBBBBBB"', False),
        ('certificate leaf[subject.CN] = "Developer ID Application: Test (AAAAAAAAAA)"', True),
        ("certificate leaf[field.1.2.840.113635.100.6.1.9] exists", False),
        ("anchor apple generic or identifier a and identifier b", True),
        ("(anchor apple generic or identifier a) and identifier b", False),
        ("!identifier a", True),
        ("identifier 0x" + b"org.example.Tiny".hex(), True),
        ('cdhash H"00"', False),
        ('certificate 7 = H"00"', False),
        ("anchor trusted", None),
        ("identifier a and", None),
        ("(" * 4000 + "identifier a" + ")" * 4000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_requirements(requirement, expected):
    signature = signature_of("developer-id")
    assert meets(requirement, signature.best, signer_of(signature).chain) is expected


@pytest.mark.usefixtures("test_root_is_apples")
def test_has_developer_id():
    binaries = (Zipped("developer-id")[MAIN], Zipped("self-signed")[MAIN], fixture("tool"), b"")
    assert list(map(has_developer_id, binaries)) == [True, False, False, False]


def test_sealed_bundle_of():
    app = Zipped("ad-hoc")
    assert sealed_bundle_of(f"{KIT}/Versions/A/Kit", app) == "Tiny.app"
    assert sealed_bundle_of(f"{KIT}/Versions/A/Kit", app.remove(f"{CONTENTS}/_Code")) == KIT
    assert sealed_bundle_of(MAIN, app) is None


@settings(max_examples=150)
@given(st.sampled_from(SEEDS), st.integers(0, 1 << 16), st.binary(min_size=1, max_size=4))
def test_no_damage_makes_a_reader_crash(seed, offset, noise):
    reader, data = seed
    offset %= len(data) + 1
    reader(data[:offset] + noise + data[offset + len(noise) :])


def test_no_change_to_a_bundle_makes_its_check_crash():
    for seed in list(fuzz_bundle.seeds())[::7]:
        fuzz_bundle.check(seed)
