"""Waiting tickets for the open seats of a live match."""

from collections.abc import Sequence
from itertools import islice

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.entries import Opening, Plan
from matchmaker.matching.pool.index import Pool
from matchmaker.matching.pool.intake import Entry, Pass, by_age
from matchmaker.matching.pool.neighbours import nearest, oldest
from matchmaker.matching.search.exhaustive import oldest_group
from matchmaker.matching.search.groups import Goal, Group
from matchmaker.matching.search.lobby import Lobbies
from matchmaker.matching.teams.lineup import backfill_plan
from matchmaker.matching.teams.splits import Split

# Ways of seating the newcomers that are compared for even teams.
_MAX_WAYS = 256


def backfill(run: Pass, pool: Pool, opening: Opening) -> Steps[Plan | None]:
    """Fills as many seats as can be filled, and takes those tickets out of the pool."""
    seats = run.rules.seats
    taken = [opening.taken.get(name, ()) for name in seats.names]
    rooms = tuple(bench.room_after(roles) for bench, roles in zip(seats.benches, taken))
    free = sum(max(size - len(roles), 0) for size, roles in zip(seats.sizes, taken))
    if run.meter.spend(10 + seats.total):
        yield None
    lobbies = Lobbies(seats, rooms, free)
    run.meter.begin_search()
    near = yield from _eligible(run, pool, opening, lobbies)
    run.meter.end_search()
    run.meter.begin_search()
    group = yield from _fullest(run, opening, lobbies, near)
    run.meter.end_search()
    if group is None:
        return None
    for entry in group.entries:
        pool.remove(entry)
    split = yield from _smaller_team_first(run, group, rooms, [len(roles) for roles in taken])
    return backfill_plan(run.rules, opening, split)


def _eligible(run: Pass, pool: Pool, opening: Opening, lobbies: Lobbies) -> Steps[list[Entry]]:
    rules = run.rules
    values = [opening.attributes.get(name) for name in rules.queue.overlap]
    own = (opening.region, *values)
    if opening.region is None or None in own:
        buckets = [
            bucket for bucket in pool.lists if all(a is None or b in (a, None) for a, b in zip(own, bucket))
        ]
        everywhere = [item for bucket in buckets for item in pool.lists[bucket].items()]
        run.meter.steps += len(pool.lists)
    else:
        everywhere = pool.lists_in(own)
    lists = [(kind, rated) for kind, rated in everywhere if lobbies.add(lobbies.empty, kind)]
    ratings = [ticket.rating for ticket in opening.present]
    window = rules.levels[run.top_level].window if ratings else float("inf")
    low, high = max(ratings, default=0) - window, min(ratings, default=0) + window
    if not lists or max(ratings, default=0) > high:
        return []
    pairs = [rule for rule in rules.pair_keys if not rule.ignores_seated]
    picky = [ticket for ticket in opening.present if any(rule.concerns(ticket, run.now_ms) for rule in pairs)]

    def admits(entry: Entry) -> bool:
        ticket = entry.ticket
        others = opening.present if entry.picky else picky
        run.meter.steps += 1 + len(others)
        if rules.by_newest and ratings:
            span = max(*ratings, entry.rating) - min(*ratings, entry.rating)
            if span > rules.levels[entry.level].window:
                return False
        return (
            not any(member.id in opening.barred for member in ticket.members)
            and all(value is None or value in offered for value, offered in zip(values, ticket.overlap))
            and all(rule.allows(ticket, other, run.clock) for other in others for rule in pairs)
        )

    near, _ = yield from nearest(lists, min(ratings, default=0), low, high, admits, run.meter)
    near += yield from oldest(lists, low, high, admits, run.meter)
    return sorted(set(near), key=by_age)


def _fullest(run: Pass, opening: Opening, lobbies: Lobbies, near: Sequence[Entry]) -> Steps[Group | None]:
    """Tries each ticket as the one whose wait governs the window."""
    rules = run.rules
    present = [ticket.rating for ticket in opening.present]
    best: Group | None = None
    for number, anchor in enumerate(near):
        if run.meter.left <= 0 or (best and best.lobby.players == lobbies.free):
            break
        low, high = min([anchor.rating, *present]), max([anchor.rating, *present])
        for level in range(anchor.level + 1) if rules.by_newest else [anchor.level]:
            if run.meter.spend(2):
                yield None
            limits = rules.levels[level]
            fewest = best.lobby.players + 1 if best else 1
            if high - low > limits.window or fewest > lobbies.free:
                continue
            others = [
                entry
                for entry in islice(near, number + 1, None)
                if (entry.level >= level or not rules.by_newest)
                and not ((anchor.picky or entry.picky) and run.kept_apart(anchor.ticket, entry.ticket))
            ]
            run.meter.steps += len(near)
            goal = Goal(anchor, limits, lobbies, fewest, lobbies.free, low, high, backfill=True)
            best = (yield from oldest_group(run, goal, others)) or best
    return best


def _smaller_team_first(run: Pass, group: Group, rooms: tuple[int, ...], sizes: list[int]) -> Steps[Split]:
    guards = run.rules.seats.guards
    entries = sorted(group.entries, key=lambda entry: (entry.kind.order, entry.age))
    # For each state of the rooms: the sum of the squared team sizes, the sizes, and each ticket's team.
    ways: dict[tuple[int, ...], tuple[int, list[int], list[int]]] = {rooms: (0, sizes, [])}
    for entry in entries:
        grown = []
        for own, (squares, counts, places) in ways.items():
            for team in sorted(range(len(rooms)), key=counts.__getitem__):
                load, size = entry.kind.loads[team], counts[team] + entry.kind.size
                if load and (own[team] - load) & guards[team] == guards[team]:
                    after = (*own[:team], own[team] - load, *own[team + 1 :])
                    counted = [*counts[:team], size, *counts[team + 1 :]]
                    grown.append((after, (squares + size**2 - counts[team] ** 2, counted, [*places, team])))
            if run.meter.spend(3 * len(rooms)):
                yield None
        ways = {}
        for after, way in sorted(grown, key=lambda item: item[1][0]):
            if len(ways) * len(rooms) < 2 * _MAX_WAYS:
                ways.setdefault(after, way)
    split: Split = [[] for _ in rooms]
    places = (
        next(iter(ways.values()))[2] if ways else group.lobby.places_of([entry.kind for entry in entries])
    )
    for entry, team in zip(entries, places):
        split[team].append(entry)
    return split
