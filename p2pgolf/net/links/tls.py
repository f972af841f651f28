"""TLS 1.3 with a throwaway certificate. TLS only encrypts, and the handshake authenticates."""

import os
import ssl
import tempfile
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from p2pgolf.net.errors import NetError

_NEVER = datetime(9999, 12, 31, tzinfo=UTC)


@cache
def dialling_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE  # No date is read, so a wrong clock cannot matter.
    return context


def listening_context(expires: datetime = _NEVER) -> tuple[ssl.SSLContext, bytes]:
    """Returns a context with a new certificate, and that certificate as a dialler will see it."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "p2pgolf")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=1,
        not_valid_before=datetime(2000, 1, 1, tzinfo=UTC),
        not_valid_after=expires,
    ).sign(key, hashes.SHA256())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0
    # `ssl` reads keys only from files, so the key is on disk for a moment, encrypted.
    # That also makes it harmless if a virus scanner keeps the file from being deleted.
    password = os.urandom(32).hex().encode()
    pem = certificate.public_bytes(serialization.Encoding.PEM) + key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(password),
    )
    try:
        with tempfile.TemporaryDirectory(prefix="p2pgolf-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "link.pem")
            path.write_bytes(pem)
            context.load_cert_chain(path, password=password)
    except OSError as error:
        raise NetError(
            f"Could not write a temporary file ({error.strerror}). Free some disk space."
        ) from error
    return context, certificate.public_bytes(serialization.Encoding.DER)
