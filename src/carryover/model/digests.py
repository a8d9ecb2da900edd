"""Hashes in hex. `hashlib` loads OpenSSL, which a prompt hook has no time for and seldom needs."""


def sha256_of(data: bytes) -> str:
    from hashlib import sha256

    return sha256(data).hexdigest()


def short_digest(data: bytes) -> str:
    from hashlib import blake2b

    return blake2b(data, digest_size=12).hexdigest()
