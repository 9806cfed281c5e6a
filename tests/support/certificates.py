"""A self-signed certificate for loopback."""

import subprocess


def make_certificate(folder):
    """Writes certificate.pem and key.pem, and returns the first. SSL_CERT_FILE makes a client trust it."""
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=tests"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run([*request.split(), *files.split()], cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem"
