"""Which team plays on which side, under `sides = "random"` and `"alternate"`."""

from collections.abc import Sequence
from hashlib import blake2s

from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.seats import Bench
from matchmaker.matching.teams.splitter import Seating

# Breaks a tie in favour of a change from the last match.
_LAST_MATCH = 0.5


def choose_sides(rules: Rules, split: Seating, bots: bool, now_ms: int) -> Seating:
    """The same teams, moved among sides of the same size and roles that all their tickets accept."""
    playing = [side for side, team in enumerate(split) if team or bots]
    match, benches, names = next(filter(None, split))[0].ticket.seq, rules.seats.benches, rules.seats.names
    offers = []
    # Shuffled by a hash, since a pass must give the same plans when it is repeated.
    for side in sorted(playing, key=lambda side: blake2s(b"%d %d %d" % (now_ms, match, side)).digest()):
        team = split[side]
        turns = _recent_turns(team) if rules.queue.sides == "alternate" else {}
        costs = {
            other: turns.get(names[other], 0)
            for other in playing
            if not rules.named or _may_move(team, benches[side], benches[other], other)
        }
        offers.append((team, costs))
    # Those with the fewest choices go first, and then those who mind most.
    offers.sort(key=lambda offer: (len(offer[1]), min(offer[1].values()) - max(offer[1].values())))
    chosen: Seating = [[] for _ in split]
    free = list(playing)
    for team, costs in offers:
        if not (open_sides := [side for side in free if side in costs]):
            return split
        side = min(open_sides, key=costs.__getitem__)
        chosen[side] = team
        free.remove(side)
    return chosen


def _may_move(team: Sequence[Entry], bench: Bench, other: Bench, side: int) -> bool:
    alike = (bench.size, bench.roles) == (other.size, other.roles)
    return alike and all(entry.kind.loads[side] for entry in team)


def _recent_turns(team: Sequence[Entry]) -> dict[str, float]:
    """By side, how often the team's players have lately had it."""
    turns: dict[str, float] = {}
    for recent in [member.recent for entry in team for member in entry.ticket.members if member.recent]:
        for age, past in enumerate(recent.values()):
            turns[past.team] = turns.get(past.team, 0) + 1 + _LAST_MATCH * (age == 0)
    return turns
