"""One step of a sweep: a ticket, and the next ones along its lane that fill a match with it."""

from matchmaker.matching.pairs import kept_apart
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.search.groups import shares_values
from matchmaker.matching.search.seatings import MAX_SEATINGS, Seatings


class Gatherer:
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
            if entry.wary:
                run.meter.steps += 2 * len(chosen)
                if any(kept_apart(entry.ticket, e.ticket, run.now_ms) for e in chosen if e is not entry):
                    return False
        return shares_values(run, chosen)


def _first_fit(run: Pass, line: list[Entry], stretch: range, width: float) -> tuple[list[Entry], list[int]]:
    """Seats each ticket on the first team with room, until the match is full or the ratings pass `width`."""
    seats, now_ms = run.rules.seats, run.now_ms
    rooms, guards, free = list(seats.rooms), seats.guards, list(seats.sizes)
    open_teams = list(range(len(rooms)))
    unsettled = run.laned < len(run.rules.queue.overlap)
    chosen: list[Entry] = []
    places: list[int] = []
    wary: list[Entry] = []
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
        if wary or entry.wary:
            others = chosen if entry.wary else wary
            run.meter.steps += 2 * len(others)
            if any(kept_apart(entry.ticket, other.ticket, now_ms) for other in others):
                continue
        if unsettled and not shares_values(run, [*chosen, entry]):
            continue
        if entry.wary:
            wary.append(entry)
        chosen.append(entry)
        places.append(team)
        rooms[team] = room
        free[team] -= entry.kind.size
        if not free[team]:
            open_teams.remove(team)
            if not open_teams:
                break
    return chosen, [] if open_teams else places
