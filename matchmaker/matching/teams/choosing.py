"""Which value of an `overlap` attribute a match gets, of those that all its tickets accept."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2s
from itertools import islice

from matchmaker.config.queues import QueueConfig
from matchmaker.rules.candidates import Candidate


def shared_values(tickets: Sequence[Candidate], number: int) -> list[str]:
    """In the first ticket's order. `number` is the attribute's place in `overlap`."""
    first, *others = [ticket.overlap[number] for ticket in tickets]
    return [value for value in dict.fromkeys(first) if all(value in own for own in others)]


def choose_values(queue: QueueConfig, tickets: Sequence[Candidate], now_ms: int) -> dict[str, str]:
    chosen = {}
    for number, name in enumerate(queue.overlap):
        shared, how = shared_values(tickets, number), queue.choose.get(name)
        if how == "vote":
            chosen[name] = _by_vote(shared, tickets, number)
        elif how == "random":
            chosen[name] = _at_random(shared, tickets, name, now_ms)
        else:
            chosen[name] = shared[0]
    return chosen


def _by_vote(shared: list[str], tickets: Sequence[Candidate], number: int) -> str:
    """The value with the best mean place in the players' lists, which are cut down to the shared values."""
    places, running = Counter[str](), set(shared)
    for ticket in tickets:
        for place, value in enumerate(dict.fromkeys(filter(running.__contains__, ticket.overlap[number]))):
            places[value] += place * len(ticket.members)
    return min(shared, key=places.__getitem__)


def _at_random(shared: list[str], tickets: Sequence[Candidate], name: str, now_ms: int) -> str:
    """One of those that the players have had least in their last games. To look further back is to rotate."""
    lately = Counter(
        past.chosen.get(name)
        for ticket in tickets
        for member in ticket.members
        for past in islice((member.recent or {}).values(), len(shared) // 2)
    )
    # By a hash, since a pass must give the same plans when it is repeated.
    seed = f"{now_ms} {tickets[0].id} {name} "
    return min(shared, key=lambda value: (lately[value], blake2s((seed + value).encode()).digest()))
