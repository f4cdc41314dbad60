"""Fuzzes the readers of signatures, seals, requirements, profiles and tickets.

python -m fuzz.fuzz_codesign -max_total_time=900

An input's first byte picks the reader. Takes libFuzzer's flags and folders.
"""

import io
import plistlib
import sys
from contextlib import suppress

from fuzz.harness import fuzz
from mac_artifact_check._codesign.blobs import read_signature
from mac_artifact_check._codesign.cms import verify_cms
from mac_artifact_check._codesign.code import read_code
from mac_artifact_check._codesign.identity import SignerKind
from mac_artifact_check._codesign.profile import read_profile
from mac_artifact_check._codesign.requirement import meets
from mac_artifact_check._codesign.resources import read_seal
from mac_artifact_check._codesign.signer import signer_of
from mac_artifact_check._codesign.ticket import read_ticket
from mac_artifact_check._errors import LimitError
from mac_artifact_check._limits import Limits
from mac_artifact_check._macho.encoding import MalformedError
from tests.apps.support import CONTENTS, Zipped

LIMITS = Limits(table_bytes=1 << 20)
# Programs are mostly padding. In an input this stands for a run of zeros.
GAP, ZEROS = b"\xa5GAP", bytes(512)
MAIN, SEAL = "MacOS/Tiny", "_CodeSignature/CodeResources"


def member(fixture, path):
    return Zipped(fixture)[f"{CONTENTS}/{path}"]


def slices_of(data):
    return read_code(lambda: io.BytesIO(data), len(data), LIMITS)


SIGNATURE = slices_of(member("developer-id", MAIN))[0].signature
CHAIN = signer_of(SIGNATURE).chain


def use_signature(signature):
    assert len(signature.best.cdhash) == 20 and signature.parts_match in (True, False)
    assert isinstance(signature.entitlements, dict | None)
    use_signer(signer_of(signature))


def use_signer(signer):
    """No seed leads to Apple's root, so no mutation may."""
    assert signer.kind is not SignerKind.DEVELOPER_ID and not signer.team
    assert isinstance(signer.name, str) and signer.was_expired in (True, False)


def program(data):
    with suppress(LimitError):
        for each in slices_of(data.replace(GAP, ZEROS)):
            if each.signature:
                use_signature(each.signature)


def signature(data):
    with suppress(MalformedError):
        use_signature(read_signature(data))


def message(data):
    with suppress(MalformedError):
        use_signer(verify_cms(data, SIGNATURE.best.data, [SIGNATURE.best.cdhash]))


def seal(data):
    with suppress(MalformedError):
        found = read_seal(data)
        assert all(found.omits(path) in (True, False) for path in found.entries)


def requirement(data):
    assert meets(data.decode(errors="replace"), SIGNATURE.best, CHAIN) in (True, False, None)


def profile(data):
    with suppress(MalformedError):
        assert read_profile(data).grants("keychain-access-groups", ["A.b"]) in (True, False)


def ticket(data):
    with suppress(MalformedError):
        assert not read_ticket(data).from_apple


def seeds():
    for fixture in ("universal", "electron"):
        data = member(fixture, MAIN)
        yield program, data.replace(ZEROS, GAP)
        yield signature, data[data.rindex(b"\xfa\xde\x0c\xc0") :].rstrip(b"\0") + bytes(16)
        yield seal, member(fixture, SEAL)
        yield seal, plistlib.dumps(plistlib.loads(member(fixture, SEAL)), fmt=plistlib.FMT_BINARY)
        for entry in read_seal(member(fixture, SEAL)).entries.values():
            yield requirement, entry.requirement.encode()
    yield requirement, b"anchor apple generic and !certificate 1[field.1.2.3] /* exists */"
    yield requirement, b'certificate leaf[subject.OU] = "A\\"" or identifier 0x41'
    yield message, SIGNATURE.cms
    yield profile, member("profile", "embedded.provisionprofile")
    yield ticket, member("stapled", "CodeResources")


READERS = (program, signature, message, seal, requirement, profile, ticket)


def check(data):
    """Any exception is a bug."""
    if data:
        READERS[data[0] % len(READERS)](data[1:])


if __name__ == "__main__":
    inputs = [bytes([READERS.index(reader)]) + data for reader, data in seeds()]
    fuzz(check, inputs, sys.argv[1:], covering=["_codesign", "commands.py", "plistlib.py"])
