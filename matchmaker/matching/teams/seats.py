"""Which parties fit on which team, by size, side and role.

A party can be given roles exactly when, for every set of roles, those who can play nothing outside the set
are no more than its seats (Hall's theorem). A team's *room* packs those counts into one integer, each under
a guard bit, so seating a party is one subtraction: it fits if every guard survives.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from matchmaker.config.queues import TeamConfig

_MAX_KINDS = 10_000
_COLUMN_BITS = 32
_COLUMN_MASK = (1 << _COLUMN_BITS) - 1


class Bench:
    """The seats of one team, or of each of several unnamed ones."""

    def __init__(self, team: TeamConfig, match_size: int) -> None:
        self.size = team.size
        self.roles = dict(team.roles)
        self._bits = {role: 1 << number for number, role in enumerate(team.roles)}
        self._all = max((1 << len(team.roles)) - 1, 1)
        # Wide enough to take the whole match from one team without borrowing from the next field.
        self._width = match_size.bit_length() + 1
        self.guards = self._load(0) << (self._width - 1)
        self.counts = list(team.roles.values()) or [team.size]
        self.room = self.room_after(())

    def mask(self, roles: Sequence[str]) -> int:
        """The roles of this team that a player accepts, as bits."""
        if not roles or not self._bits:
            return self._all
        return sum({self._bits.get(role, 0) for role in roles})

    def load(self, masks: Sequence[int]) -> int:
        """What a party takes from the room; 0 if it does not fit even on the empty team."""
        if len(masks) > self.size:
            return 0
        load = sum([self._load(mask) for mask in masks])
        return load if (self.room - load) & self.guards == self.guards else 0

    def room_after(self, taken: Sequence[str | None]) -> int:
        """The room of a team in which these roles are taken."""
        counts = [seats - taken.count(role) for role, seats in self.roles.items()] or [self.size - len(taken)]
        return self.guards + sum(max(seats, 0) * self._load(1 << n) for n, seats in enumerate(counts))

    def _load(self, mask: int) -> int:
        """A 1 in the field of every set of roles that holds all of `mask`."""
        load = 1
        for number in range(self._all.bit_length()):
            shifted = load << (self._width << number)
            load = shifted if mask >> number & 1 else load | shifted
        return load


@dataclass(slots=True, eq=False)
class Kind:
    """Tickets that are alike as far as seating goes."""

    number: int
    size: int
    # Two quitters never meet, since one of them came later.
    quitter: bool
    # By team; 0 where it cannot sit.
    loads: tuple[int, ...]
    # How many such tickets one match can hold.
    cap: int
    # For each role of each bench, how many of its members could play it, packed.
    offers: int
    # Hardest to seat first. Unlike `number`, it does not depend on what was planned before.
    order: tuple[int, bool, tuple[int, ...]]
    # By team, the roles that each member accepts there.
    masks: tuple[Sequence[int], ...]


class Seats:
    """The teams of a queue, and the kinds of ticket that have been seen for them."""

    def __init__(self, layout: Sequence[TeamConfig], named: bool) -> None:
        self.names = [team.name for team in layout]
        self.sizes = [team.size for team in layout]
        self.total = sum(self.sizes)
        self.named = named
        self._distinct = [Bench(team, self.total) for team in (layout if named else layout[:1])]
        self._copies = len(layout) // len(self._distinct)
        self.benches = self._distinct * self._copies
        self.guards = [bench.guards for bench in self.benches]
        self.rooms = tuple(bench.room for bench in self.benches)
        self.has_roles = any(team.roles for team in layout)
        # The seats of each role of each distinct team, in a full match.
        self.demand = [seats * self._copies for bench in self._distinct for seats in bench.counts]
        self._numbers = count()
        self._kinds: dict[tuple[object, ...], Kind | None] = {}

    def kind(
        self, roles: Sequence[Sequence[str]], sides: Sequence[str], quitter: bool = False
    ) -> Kind | None:
        """The kind of a party whose members accept these roles; None if it fits nowhere."""
        masks = tuple(
            tuple(sorted(map(bench.mask, roles))) if not (self.named and sides) or name in sides else ()
            for name, bench in zip(self.names, self._distinct)
        )
        key = (quitter, masks)
        kinds = self._kinds
        if key not in kinds:
            # Forgetting is safe: two kinds that are alike only make a search look at more tickets.
            if len(kinds) >= _MAX_KINDS:
                kinds = self._kinds = {}
            kinds[key] = self._new_kind(masks, len(roles), quitter)
        return kinds[key]

    def able(self, kind: Kind) -> list[int]:
        """In the order of `demand`, how many of a ticket's players could take such a seat."""
        return [kind.offers >> _COLUMN_BITS * number & _COLUMN_MASK for number in range(len(self.demand))]

    def shortage(self, offers: int, matches: int = 1) -> int:
        """At least this many seats stay empty, for want of players who could take them."""
        short = 0
        for seats in self.demand:
            if offers & _COLUMN_MASK < seats * matches:
                short += seats * matches - (offers & _COLUMN_MASK)
            offers >>= _COLUMN_BITS
        return short

    def shortages(self, offers: int) -> list[tuple[str, str | None, int]]:
        """The same by team and role. Unnamed teams are counted together, under the first."""
        columns = [
            (name, role) for name, bench in zip(self.names, self._distinct) for role in [*bench.roles] or [""]
        ]
        able = [offers >> _COLUMN_BITS * number & _COLUMN_MASK for number in range(len(columns))]
        return [
            (name, role or None, seats - players)
            for (name, role), seats, players in zip(columns, self.demand, able)
            if players < seats
        ]

    def _new_kind(self, masks: Sequence[Sequence[int]], size: int, quitter: bool) -> Kind | None:
        loads: list[int] = []
        columns: list[int] = []
        cap = 0
        for bench, own in zip(self._distinct, masks):
            load = bench.load(own)
            loads += [load] * self._copies
            columns += [sum(m >> n & 1 for m in own) if load else 0 for n in range(len(bench.counts))]
            room = bench.room - load
            while load and room & bench.guards == bench.guards:
                cap += self._copies
                room -= load
        if not cap:
            return None
        offers = sum(able << _COLUMN_BITS * number for number, able in enumerate(columns))
        order = (-size, quitter, tuple(-load for load in loads[:: self._copies]))
        cap, by_team = 1 if quitter else cap, tuple(masks) * self._copies
        return Kind(next(self._numbers), size, quitter, tuple(loads), cap, offers, order, by_team)
