"""Names and seeds, hashed from settings so that they depend on nothing else."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Sixteen hex digits that identify JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def derive_seed(*parts: object) -> int:
    """A seed that fits a signed 64-bit column."""
    return int(digest(*parts), 16) >> 1
