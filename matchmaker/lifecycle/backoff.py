"""Pauses that grow, with jitter so that what failed together does not return together."""

import zlib

LONGEST_PAUSE_MS = 15_000


def pause_ms(first_ms: int, earlier_failures: int, seed: str) -> int:
    """Between half and all of a pause that doubles with each failure. One seed always gives one pause."""
    full_ms = min(first_ms << min(earlier_failures, 16), LONGEST_PAUSE_MS)
    return full_ms - zlib.crc32(f"{seed} {earlier_failures}".encode()) % (full_ms // 2 + 1)
