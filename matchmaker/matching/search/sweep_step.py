"""One step of a sweep: a ticket, and the next ones along its bucket that fill a match with it."""

from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.search.seatings import MAX_SEATINGS, Seatings


class SweepStep:
    """Exact where that is cheap and the kinds of ticket differ, and otherwise first come, first seated."""

    def __init__(self, run: Pass, kinds: int) -> None:
        self.run = run
        seatings = Seatings(run.rules.seats)
        self._seatings = seatings if kinds > 1 and seatings.count <= MAX_SEATINGS else None

    def fill(self, line: list[Entry], stretch: range, width: float) -> tuple[list[Entry], list[int]]:
        """The tickets and their teams. There are no teams if the match is not full."""
        run = self.run
        if self._seatings:
            chosen, places = self._seatings.fill(line, stretch, width)
            if not chosen or self._get_on(chosen):
                return chosen, places
        return _first_fit(run, line, stretch, width)

    def _get_on(self, chosen: list[Entry]) -> bool:
        run = self.run
        for entry in chosen:
            if entry.picky:
                run.meter.steps += 2 * len(chosen)
                if any(run.kept_apart(entry.ticket, e.ticket) for e in chosen if e is not entry):
                    return False
        return True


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
