"""Draws that depend only on an item's content, so that they come out the same anywhere."""

from hashlib import blake2b


def _draw(text: str, purpose: bytes) -> int:
    digest = blake2b(text.encode(errors="replace"), digest_size=8, person=purpose).digest()
    return int.from_bytes(digest)


def split_of(text: str) -> str:
    """80/10/10. Equal texts share a split, so a repeated text can't leak into dev or test."""
    return {8: "dev", 9: "test"}.get(_draw(text, b"split") % 10, "train")


def lottery_of(key: str) -> int:
    return _draw(key, b"lottery") % 2**31
