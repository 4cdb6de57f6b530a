"""One step of a sweep: a ticket, and the next ones along its bucket that fill a match with it."""

from itertools import product

from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.search.lobby import Lobby
from matchmaker.matching.search.seatings import MAX_SEATINGS, Seatings
from matchmaker.rules.applied import Waits
from matchmaker.rules.candidates import Candidate, Member
from matchmaker.rules.protocol import Lineup


class SweepStep:
    """Exact where that is cheap and the kinds of ticket differ, and otherwise first come, first seated."""

    def __init__(self, run: Pass, kinds: int) -> None:
        self.run = run
        seatings = Seatings(run.rules.seats)
        self._seatings = seatings if kinds > 1 and seatings.count <= MAX_SEATINGS else None
        if self._seatings and run.solved and (largest := _largest_parties_allowed(run)):
            self._seatings = Seatings(run.rules.seats, largest)
        self._all_alike = kinds == 1
        # Tickets that are all alike fill every match in the same way, which the first one shows.
        self._usual: Lobby | None = None

    def fill(self, line: list[Entry], stretch: range, width: float) -> tuple[list[Entry], Lobby | None]:
        """The tickets and, if they make a full match, their seats."""
        if self._usual and (chosen := _very_next(line, stretch.start, len(self._usual.places), width)):
            return chosen, self._usual
        chosen, places = self._choose(line, stretch, width)
        if not places:
            return chosen, None
        lobby = Lobby(tuple([e.kind for e in chosen]), tuple(places), tuple(self.run.rules.seats.guards))
        if self._all_alike:
            self._usual = lobby
        return chosen, lobby

    def _choose(self, line: list[Entry], stretch: range, width: float) -> tuple[list[Entry], list[int]]:
        if self._seatings:
            chosen, places = self._seatings.fill(line, stretch, width)
            if not chosen or self._get_on(chosen):
                return chosen, places
        return _first_fit(self.run, line, stretch, width)

    def _get_on(self, chosen: list[Entry]) -> bool:
        run = self.run
        for entry in chosen:
            if entry.picky:
                run.meter.steps += 2 * len(chosen)
                if any(run.kept_apart(entry.ticket, e.ticket) for e in chosen if e is not entry):
                    return False
        return True


def _largest_parties_allowed(run: Pass) -> list[tuple[int, ...]]:
    """The sizes of each team's largest party that the rules about sizes allow at first; none if all do."""
    rules, waits = run.rules, Waits(0, 0, 0, run.now_ms)
    of_sizes = [each for each in rules.of_splits if each.attributes_only]

    def team(largest: int, size: int) -> list[Candidate]:
        return [
            Candidate("", 0, 0, 0, (Member("", 0),) * party) for party in [largest, *[1] * (size - largest)]
        ]

    every = list(product(*[range(1, size + 1) for size in rules.seats.sizes]))
    lineups = [Lineup(list(map(team, largest, rules.seats.sizes)), rules.seats.names) for largest in every]
    allowed = [
        own for own, lineup in zip(every, lineups) if not any(e.measure(lineup, waits) for e in of_sizes)
    ]
    return allowed if len(allowed) < len(every) else []


def _very_next(line: list[Entry], start: int, count: int, width: float) -> list[Entry]:
    """So many tickets in a row, if all are within `width` and none might have to be passed over."""
    row, rating = line[start : start + count], line[start].rating
    if len(row) < count or not rating - width <= row[-1].rating <= rating + width:
        return []
    return [] if [entry for entry in row if entry.gone or entry.picky] else row


def _first_fit(run: Pass, line: list[Entry], stretch: range, width: float) -> tuple[list[Entry], list[int]]:
    """Seats each ticket on the first team with room, until the match is full or the ratings pass `width`."""
    seats = run.rules.seats
    rooms, guards, free = list(seats.rooms), seats.guards, list(seats.sizes)
    open_teams = list(range(len(rooms)))
    chosen: list[Entry] = []
    places: list[int] = []
    picky: list[Entry] = []
    low, high = line[stretch.start].rating - width, line[stretch.start].rating + width
    for position in stretch:
        entry = line[position]
        if entry.gone:
            continue
        if not low <= entry.rating <= high:
            break
        loads = entry.kind.loads
        for team in open_teams:
            room = rooms[team] - loads[team]
            if room & guards[team] == guards[team] and loads[team]:
                break
        else:
            continue
        if picky or entry.picky:
            others = chosen if entry.picky else picky
            run.meter.steps += 2 * len(others)
            if any(run.kept_apart(entry.ticket, other.ticket) for other in others):
                continue
        if entry.picky:
            picky.append(entry)
        chosen.append(entry)
        places.append(team)
        rooms[team] = room
        free[team] -= entry.kind.size
        if not free[team]:
            open_teams.remove(team)
            if not open_teams:
                break
    return chosen, [] if open_teams else places
