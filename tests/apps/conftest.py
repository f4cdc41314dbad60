import pytest

from mac_artifact_check._codesign import certificates
from tests.apps.support import FIXTURES


@pytest.fixture
def test_root_is_apples(monkeypatch):
    """Trusts the root that the fixtures' Developer IDs and tickets lead to."""
    trusted = (*certificates.apples_certificates(), (FIXTURES / "test-root.der").read_bytes())
    monkeypatch.setattr(certificates, "apples_certificates", lambda: trusted)
    certificates.build_chain.cache_clear()
    yield
    certificates.build_chain.cache_clear()
