"""A match in the making, as far as seats go: can one more ticket of this kind be fitted in?"""

from collections.abc import Sequence

from matchmaker.matching.meter import EXACT_TICKETS
from matchmaker.matching.teams.seats import Kind, Seats

# Placements tried when everyone is reseated to make room: of a few tickets, and of more.
_EXACT_PLACEMENTS = 5_000
_PLACEMENTS = 400
# The cache of lobbies is emptied when their tickets and teams add up to this.
_MAX_REMEMBERED = 400_000


class Lobby:
    """Kinds that can sit together, with one way to seat them: `kinds[i]` on team `places[i]`."""

    __slots__ = ("after", "key", "kinds", "places", "players", "rooms")

    def __init__(self, kinds: tuple[Kind, ...], places: tuple[int, ...], rooms: tuple[int, ...]) -> None:
        self.kinds = kinds
        self.places = places
        self.rooms = rooms
        self.players = sum([kind.size for kind in kinds])
        self.key = tuple(sorted([kind.number for kind in kinds]))
        # What `Lobbies.add` has answered. Hot loops look here first.
        self.after: dict[Kind, Lobby | None] = {}

    def places_of(self, kinds: Sequence[Kind]) -> list[int]:
        """The teams of its kinds, given in any order."""
        places: dict[Kind, list[int]] = {}
        for kind, team in zip(self.kinds, self.places):
            places.setdefault(kind, []).append(team)
        return [places[kind].pop() for kind in kinds]


class Lobbies:
    """Every lobby that grows from one state of the teams: empty, or those of a live match."""

    def __init__(self, seats: Seats, rooms: tuple[int, ...], free: int) -> None:
        self.seats = seats
        self.free = free
        self.empty = Lobby((), (), rooms)
        self._known: dict[tuple[int, ...], Lobby] = {}
        self._weight = 0

    def add(self, lobby: Lobby, kind: Kind) -> Lobby | None:
        if kind in lobby.after:
            return lobby.after[kind]
        self._weight += len(lobby.kinds) + len(lobby.rooms)
        if self._weight > _MAX_REMEMBERED:
            for known in [self.empty, *self._known.values()]:
                known.after = {}
            self._known, self._weight = {}, 0
        grown = self._grow(lobby, kind)
        # A small match is reseated exactly, so lobbies of the same kinds can be shared whatever their order.
        if grown is not None and self.free <= EXACT_TICKETS:
            grown = self._known.setdefault(grown.key, grown)
        lobby.after[kind] = grown
        return grown

    def _grow(self, lobby: Lobby, kind: Kind) -> Lobby | None:
        if lobby.players + kind.size > self.free or (kind.quitter and any(k.quitter for k in lobby.kinds)):
            return None
        kinds = (*lobby.kinds, kind)
        if teams := self._teams_for(kind, lobby.rooms):
            rooms = list(lobby.rooms)
            rooms[teams[0]] -= kind.loads[teams[0]]
            return Lobby(kinds, (*lobby.places, teams[0]), tuple(rooms))
        if lobby.kinds.count(kind) >= kind.cap:
            return None
        if not self.seats.named:
            # No reseating helps if there would be no room even with all the teams merged into one.
            guards = self.seats.guards[0]
            if (sum(lobby.rooms) - guards * (len(lobby.rooms) - 1) - kind.loads[0]) & guards != guards:
                return None
        return self._reseat(tuple(sorted(kinds, key=lambda each: each.order)))

    def _teams_for(self, kind: Kind, rooms: Sequence[int]) -> list[int]:
        """The teams with room for it, fullest first, and one of any that are alike."""
        named = self.seats.named
        fitting: dict[int, int] = {}
        for team, (room, load, guards) in enumerate(zip(rooms, kind.loads, self.seats.guards)):
            if load and (room - load) & guards == guards:
                fitting.setdefault(team if named else room, team)
        return sorted(fitting.values(), key=rooms.__getitem__)

    def _reseat(self, kinds: tuple[Kind, ...]) -> Lobby | None:
        rooms = list(self.empty.rooms)
        places: list[int] = []
        dead: set[tuple[int, ...]] = set()
        arrange = list if self.seats.named else sorted
        left = _EXACT_PLACEMENTS if len(kinds) <= EXACT_TICKETS else len(kinds) + _PLACEMENTS // len(rooms)

        def seat() -> bool:
            nonlocal left
            if len(places) == len(kinds):
                return True
            if dead and (len(places), *arrange(rooms)) in dead:
                return False
            kind = kinds[len(places)]
            for team in self._teams_for(kind, rooms):
                left -= 1
                if left < 0:
                    return False
                rooms[team] -= kind.loads[team]
                places.append(team)
                if seat():
                    return True
                rooms[places.pop()] += kind.loads[team]
            dead.add((len(places), *arrange(rooms)))
            return False

        return Lobby(kinds, tuple(places), tuple(rooms)) if seat() else None
