"""Which team plays on which side, under `sides = "random"` and `"alternate"`."""

import random
from collections.abc import Sequence

from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.teams.splits import Split

# Breaks a tie in favour of a change from the last match.
_LAST_MATCH = 0.5


def choose_sides(run: Pass, split: Split, bots: bool) -> Split:
    """The same teams, moved among sides of the same size and roles that all their tickets accept."""
    rules = run.rules
    playing = [side for side, team in enumerate(split) if team or bots]
    # Seeded by the match, since a pass must give the same plans when it is repeated.
    rng = random.Random(f"{run.now_ms} {next(filter(None, split))[0].ticket.seq}")
    offers = []
    for side in rng.sample(playing, len(playing)):
        team, benches = split[side], rules.seats.benches
        costs = {
            other: _recent_turns(team, rules.seats.names[other]) if rules.queue.sides == "alternate" else 0
            for other in playing
            if (benches[other].size, benches[other].roles) == (benches[side].size, benches[side].roles)
            and all(entry.kind.loads[other] for entry in team)
        }
        offers.append((team, costs))
    # Those with the fewest choices go first, and then those who mind most.
    offers.sort(key=lambda offer: (len(offer[1]), min(offer[1].values()) - max(offer[1].values())))
    chosen: Split = [[] for _ in split]
    free = list(playing)
    for team, costs in offers:
        if not (open_sides := [side for side in free if side in costs]):
            return split
        side = min(open_sides, key=costs.__getitem__)
        chosen[side] = team
        free.remove(side)
    return chosen


def _recent_turns(team: Sequence[Entry], side: str) -> float:
    """How often the team's players have lately had this side."""
    return sum(
        [
            1 + _LAST_MATCH * (age == 0)
            for entry in team
            for member in entry.ticket.members
            for age, past in enumerate(member.recent.values() if member.recent else ())
            if past.team == side
        ]
    )
