"""One pass over one pool: backfill, then full matches, then bots, then short-handed matches."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush, nsmallest
from itertools import accumulate
from operator import sub

from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.matching.pool.index import index, let_go, waiting
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.search.backfill import backfill
from matchmaker.matching.search.bulk import sweep_bulk
from matchmaker.matching.search.finder import Finder
from matchmaker.matching.search.full import full_groups
from matchmaker.matching.search.groups import Group
from matchmaker.matching.solver.progress import Progress
from matchmaker.matching.solver.solving import solve
from matchmaker.matching.teams.forming import form_match
from matchmaker.rules.protocol import TOLERANCE

_QUIET_POOL = 500
# Any group's mean wait may be the next to pass a step, so such a pool is looked at this often.
_MEAN_WAIT_POLL_MS = 1_000


def plan(
    rules: Rules,
    candidates: Sequence[Candidate],
    openings: Sequence[Opening],
    now_ms: int,
    progress: Progress | None = None,
) -> Iterator[Plan | None]:
    """Yields disjoint matches until none is left, and None wherever the caller may pause.

    Given the same `progress` each time, the passes over a pool resume each other's unfinished searches.
    """
    progress = Progress() if progress is None else progress
    progress.unfinished = 0
    if not candidates or (not openings and _too_few(rules, candidates, now_ms)):
        return
    run = Pass(rules, now_ms, len(candidates))
    entries = yield from run.enter(candidates)
    del candidates
    if not entries:
        return
    if run.solved:
        if run.sweeps_bulk and not openings:
            yield from sweep_bulk(run, entries)
            entries = waiting(entries)
        yield from solve(run, entries, openings, progress)
        return
    if openings:
        pool = yield from index(run, entries, 1)
        for opening in openings:
            if found := (yield from backfill(run, pool, opening)):
                yield found
        entries = waiting(entries)
    for group in full_groups(run, entries):
        if group is None:
            yield None
        else:
            yield from _announce(run, group)
    entries = yield from let_go(entries)
    if run.unsure:
        yield from solve(run, entries, (), progress)
        return
    loosest = rules.levels[run.top_level]
    if loosest.bots:
        yield from _fullest_first(run, [e for e in entries if e.ticket.allow_bots], bots=True)
    if loosest.min_players < rules.size:
        yield from _fullest_first(run, waiting(entries), bots=False)
    if run.unsure:
        yield from solve(run, waiting(entries), (), progress)


def next_change_ms(rules: Rules, candidates: Sequence[Candidate], now_ms: int) -> int | None:
    """The first later time at which these tickets could be matched differently."""
    times = [at_ms for at_ms, _ in changes(rules, candidates, now_ms)]
    if rules.steps_by["mean"] and candidates:
        times += _mean_wait_changes(rules, [ticket.created_ms for ticket in candidates], now_ms)
    return min(times, default=None)


def changes(rules: Rules, candidates: Sequence[Candidate], now_ms: int) -> list[tuple[int, Candidate]]:
    """When each ticket reaches its next step, and when each of its timers ends."""
    steps_ms = rules.steps_ms
    times = [(at, ticket) for timer in rules.timers for ticket in candidates if (at := timer(ticket, now_ms))]
    for ticket in candidates if steps_ms else ():
        level = rules.level(now_ms - ticket.created_ms)
        if level < len(steps_ms):
            times.append((ticket.created_ms + steps_ms[level], ticket))
    return times


def _mean_wait_changes(rules: Rules, arrivals: list[int], now_ms: int) -> list[int]:
    """Exact for the groups of the oldest tickets, whose means pass each step first."""
    steps_ms, oldest = rules.steps_by["mean"], nsmallest(rules.size, arrivals)
    means = [-(-total // count) for count, total in enumerate(accumulate(oldest), 1)]
    times = [mean + step for mean in means for step in steps_ms if mean + step > now_ms]
    straddled = any(oldest[0] + step <= now_ms < max(arrivals) + step for step in steps_ms)
    return [*times, now_ms + _MEAN_WAIT_POLL_MS] if straddled else times


def _too_few(rules: Rules, candidates: Sequence[Candidate], now_ms: int) -> bool:
    """Whether no window holds enough players: how most passes over a quiet pool end."""
    if len(candidates) > _QUIET_POOL:
        return False
    loosest = rules.levels[rules.level(now_ms - min([ticket.created_ms for ticket in candidates]))]
    if loosest.bots and any(ticket.allow_bots for ticket in candidates):
        return False
    ratings = sorted([ticket.rating for ticket in candidates for _ in ticket.members])
    spans = list(map(sub, ratings[loosest.min_players - 1 :], ratings))
    return not spans or min(spans) > loosest.window + TOLERANCE


def _fullest_first(run: Pass, entries: list[Entry], bots: bool) -> Iterator[Plan | None]:
    """A ticket's best match can only shrink as others are made, so a heap of upper bounds orders them."""
    rules = run.rules
    pool = yield from index(run, entries, 1 if bots else rules.levels[run.top_level].min_players)
    finder = Finder(run, pool, bots=bots, short=not bots)
    heap = [(-finder.most, number) for number in range(len(entries))]
    found: dict[Entry, Group | None] = {}
    while heap:
        if run.meter.spend(3):
            yield None
        hoped, number = heappop(heap)
        anchor = entries[number]
        if anchor.gone:
            continue
        players = finder.known_ceiling(anchor)
        if players >= -hoped:
            players = yield from finder.count_ceiling(anchor)
        if players >= -hoped:
            group = found.get(anchor)
            if group is None or any(entry.gone for entry in group.entries):
                group = found[anchor] = yield from finder.find(anchor, rules.by_closeness)
            players = group.lobby.players if group else 0
            if group and not (heap and heap[0] < (-players, number)):
                for entry in group.entries:
                    pool.remove(entry)
                yield from _announce(run, group, bots)
                continue
        if players:
            heappush(heap, (-players, number))


def _announce(run: Pass, group: Group, bots: bool = False) -> Iterator[Plan | None]:
    if found := (yield from form_match(run, group.entries, group.lobby, group.limits, group.split, bots)):
        yield found
        if run.meter.spend(3 * run.rules.size + len(run.rules.layout) ** 2 // 4):
            yield None
