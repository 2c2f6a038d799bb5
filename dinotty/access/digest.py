"""The form in which secrets are stored and looked up, so that neither reveals one."""

import hashlib


def digest(secret: str) -> str:
    # A header's bytes that are not UTF-8 arrive as lone surrogates.
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()
