from eyecontact.engines.common.hashing import compute_digest


def test_compute_digest_is_truncated_sha256_of_concatenation():
    assert compute_digest(b"abc") == "ba7816bf8f01cfea"
    assert compute_digest(b"a", b"bc", length=8) == "ba7816bf"
