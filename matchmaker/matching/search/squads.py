"""A large match filled one team at a time, for when taking tickets by age leaves gaps that nobody fits."""

from collections.abc import Sequence

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.search.lobby import Lobby
from matchmaker.matching.teams.seats import Kind

_STEPS_PER_SEAT = 100


def squad_by_squad(
    run: Pass, anchor: Entry, options: Sequence[Entry]
) -> Steps[tuple[list[Entry], Lobby] | None]:
    """Each team takes the largest parties that it can complete, which saves the solos for the gaps."""
    seats, meter = run.rules.seats, run.meter
    waiting: dict[Kind, list[Entry]] = {}
    for entry in sorted(options, key=lambda entry: entry.kind.order):
        waiting.setdefault(entry.kind, []).append(entry)
    kinds = list(waiting)
    home = next(team for team, load in enumerate(anchor.kind.loads) if load)
    chosen, places, rooms = [anchor], [home], list(seats.rooms)
    rooms[home] -= anchor.kind.loads[home]
    stop = meter.steps + _STEPS_PER_SEAT * seats.total

    def welcome(entry: Entry) -> bool:
        others = [other for other in chosen if entry.picky or other.picky]
        meter.steps += 1 + len(others)
        return not any(run.kept_apart(entry.ticket, other.ticket) for other in others)

    def complete(team: int, free: int, first: int) -> Steps[bool]:
        guards = seats.guards[team]
        for number in range(first, len(kinds) if free else first):
            if meter.spend(2):
                yield None
            if meter.steps > stop:
                break
            kind = kinds[number]
            load = kind.loads[team]
            if not load or (rooms[team] - load) & guards != guards:
                continue
            entry = next(filter(welcome, waiting[kind]), None)
            if entry is not None:
                waiting[kind].remove(entry)
                chosen.append(entry)
                places.append(team)
                rooms[team] -= load
                if (yield from complete(team, free - kind.size, number)):
                    return True
                rooms[places.pop()] += load
                waiting[kind].insert(0, chosen.pop())
        return not free

    for team in sorted(range(len(rooms)), key=lambda team: team != home):
        if not (yield from complete(team, seats.sizes[team] - anchor.kind.size * (team == home), 0)):
            return None
    return chosen, Lobby(tuple(entry.kind for entry in chosen), tuple(places), tuple(rooms))
