"""The rules between two tickets. Each is true when it keeps them apart."""

from collections.abc import Callable

from matchmaker.matching.pool.entries import Candidate


def max_gap(a: Candidate, b: Candidate, now_ms: int) -> bool:
    gap = abs(a.rating - b.rating)
    return (a.max_gap is not None and gap > a.max_gap) or (b.max_gap is not None and gap > b.max_gap)


def blocked(a: Candidate, b: Candidate, now_ms: int) -> bool:
    return _blocks(a, b) or _blocks(b, a)


def quit_penalty(a: Candidate, b: Candidate, now_ms: int) -> bool:
    return (a if a.seq > b.seq else b).penalty_until_ms > now_ms


PAIR_RULES: dict[str, Callable[[Candidate, Candidate, int], bool]] = {
    rule.__name__: rule for rule in (max_gap, blocked, quit_penalty)
}


def kept_apart(a: Candidate, b: Candidate, now_ms: int) -> bool:
    return blocked(a, b, now_ms) or max_gap(a, b, now_ms) or quit_penalty(a, b, now_ms)


def _blocks(a: Candidate, b: Candidate) -> bool:
    if len(b.members) == 1:
        return b.members[0].id in a.blocked
    return bool(a.blocked) and any(member.id in a.blocked for member in b.members)
