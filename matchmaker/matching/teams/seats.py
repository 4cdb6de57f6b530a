"""Which parties fit on which team, by size, side and role.

A party can be given roles exactly when, for every set of roles, those who can play nothing outside the set
are no more than its seats (Hall's theorem). A team's *room* packs those counts into one integer, each under
a guard bit, so seating a party is one subtraction: it fits if every guard survives.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from matchmaker.config.queues import TeamConfig

_MAX_KINDS = 10_000
_MAX_SEATINGS = 10_000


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

    size: int
    # By team; 0 where it cannot sit.
    loads: tuple[int, ...]
    # How many such tickets one match can hold.
    cap: int
    # In the order of `Seats.demand`, how many of its players could take such a seat.
    able: tuple[int, ...]
    # Hardest to seat first.
    order: tuple[int, ...]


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
        self._kinds: dict[object, Kind | None] = {}
        self._seatings: dict[tuple[Kind, ...], list[int] | None] = {}

    def kind(self, roles: Sequence[Sequence[str]], sides: Sequence[str]) -> Kind | None:
        """The kind of a party whose members accept these roles; None if it fits nowhere."""
        masks = tuple(
            tuple(sorted(map(bench.mask, roles))) if not (self.named and sides) or name in sides else ()
            for name, bench in zip(self.names, self._distinct)
        )
        kinds = self._kinds
        if masks not in kinds:
            # Forgetting is safe: two kinds that are alike only make a search look at more tickets.
            if len(kinds) >= _MAX_KINDS:
                kinds = self._kinds = {}
            kinds[masks] = self._new_kind(masks, len(roles))
        return kinds[masks]

    def fits(self, kind: Kind, team: int, room: int) -> bool:
        load, guards = kind.loads[team], self.guards[team]
        return bool(load) and (room - load) & guards == guards

    def all_fit(self, kinds: Sequence[Kind], team: int) -> bool:
        loads, guards = [kind.loads[team] for kind in kinds], self.guards[team]
        return all(loads) and (self.rooms[team] - sum(loads)) & guards == guards

    def place(self, kinds: Sequence[Kind]) -> list[int] | None:
        """A team for each of a few tickets, such that they all fit; None if there is no way."""
        key, seatings = tuple(kinds), self._seatings
        if key not in seatings:
            if len(seatings) >= _MAX_SEATINGS:
                seatings = self._seatings = {}
            order = sorted(range(len(kinds)), key=lambda number: kinds[number].order)
            teams = self._place([kinds[number] for number in order], self.rooms, set())
            seatings[key] = None if teams is None else [team for _, team in sorted(zip(order, teams))]
        return seatings[key]

    def shortages(self, kinds: Sequence[Kind]) -> list[tuple[str, str | None, int]]:
        """By team and role, the seats that none of these could take. Unnamed teams count under the first."""
        columns = [
            (name, role) for name, bench in zip(self.names, self._distinct) for role in [*bench.roles] or [""]
        ]
        able = [sum([kind.able[number] for kind in kinds]) for number in range(len(columns))]
        return [
            (name, role or None, seats - players)
            for (name, role), seats, players in zip(columns, self.demand, able)
            if players < seats
        ]

    def _place(self, kinds: list[Kind], rooms: tuple[int, ...], dead: set[object]) -> list[int] | None:
        if not kinds:
            return []
        state = len(kinds), rooms if self.named else tuple(sorted(rooms))
        if state not in dead:
            dead.add(state)
            for team, room in enumerate(rooms):
                if self.fits(kinds[0], team, room):
                    after = (*rooms[:team], room - kinds[0].loads[team], *rooms[team + 1 :])
                    if (rest := self._place(kinds[1:], after, dead)) is not None:
                        return [team, *rest]
        return None

    def _new_kind(self, masks: Sequence[Sequence[int]], size: int) -> Kind | None:
        loads: list[int] = []
        able: list[int] = []
        cap = 0
        for bench, own in zip(self._distinct, masks):
            load = bench.load(own)
            loads += [load] * self._copies
            able += [sum(m >> n & 1 for m in own) if load else 0 for n in range(len(bench.counts))]
            room = bench.room - load
            while load and room & bench.guards == bench.guards:
                cap += self._copies
                room -= load
        order = (-size, *[-load for load in loads[:: self._copies]])
        return Kind(size, tuple(loads), cap, tuple(able), order) if cap else None
