"""Short content digests, which saved files and cache keys depend on."""

import hashlib


def compute_digest(*chunks: bytes, length: int = 16) -> str:
    """Return the first `length` hexadecimal digits of the SHA-256 of the concatenated `chunks`."""
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()[:length]
