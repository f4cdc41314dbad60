"""Connections share their trusted certificates, and each still verifies its server."""

import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from mac_artifact_check._clients import http
from mac_artifact_check._errors import SourceError


def certificate_for(address, path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    validity = (now - timedelta(days=1), now + timedelta(days=1))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *validity)
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return path


class Hello(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()


@pytest.fixture
def connect(monkeypatch):
    def status(served, trusted):
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(trusted))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(served)
        with ThreadingHTTPServer(("127.0.0.1", 0), Hello) as server:
            server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                with http.get(f"https://127.0.0.1:{server.server_port}/") as reply:
                    return reply.status_code
            finally:
                server.shutdown()

    return status


def test_only_a_trusted_server_is_accepted(connect, tmp_path):
    ours, other = (certificate_for("127.0.0.1", tmp_path / f"{name}.pem") for name in "ab")
    assert connect(ours, trusted=ours) == 200
    with pytest.raises(SourceError, match="certificate verify failed"):
        connect(other, trusted=ours)


def test_a_certificate_for_another_host_is_refused(connect, tmp_path):
    elsewhere = certificate_for("127.0.0.2", tmp_path / "a.pem")
    with pytest.raises(SourceError, match="mismatch"):
        connect(elsewhere, trusted=elsewhere)
