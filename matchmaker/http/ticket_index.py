"""Which events concern which ticket, so that streams which resume share one look through everyone's."""

import asyncio
from bisect import bisect_right
from dataclasses import dataclass, field

from matchmaker.client import AsyncClient
from matchmaker.http.feed import Pace, Place

# Events and mentions of tickets in them. That is about 30 MB.
MOST_INDEXED = 200_000
_INDEXED_PER_SPAN = 2_000


@dataclass(slots=True)
class _Span:
    """All the events after one place, and up to `last`."""

    after: Place
    last: Place
    size: int = 0
    ids_by_ticket: dict[str, list[str]] = field(default_factory=dict)


class TicketIndex:
    """Filled only as far as listeners ask. Its spans are in order, and do not overlap."""

    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._spans: list[_Span] = []
        self._turn = asyncio.Lock()
        self._pace = Pace()

    async def next_of(self, ticket_id: str, after: Place, until: Place) -> tuple[list[str], Place]:
        """The ids of the ticket's next few events, and the place up to which it has no others."""
        async with self._turn:
            at = bisect_right(self._spans, after, key=lambda span: span.last)
            following = self._spans[at] if at < len(self._spans) else None
            if following and following.after <= after:
                span = following
            else:
                span = await self._fill(at, after, min(until, following.after) if following else until)
        reached = min(span.last, until)
        ids = span.ids_by_ticket.get(ticket_id, ())
        return [one for one in ids if after < Place.of(one) <= reached], reached

    def forget(self) -> None:
        """For when Redis has lost events, and may give their ids to others."""
        self._spans = []

    async def _fill(self, at: int, after: Place, until: Place) -> _Span:
        spans, limit = self._spans, self._pace.limit
        found = await self._client.internal.skim_events(str(after), str(until), limit)
        self._pace.saw([size for _, _, size in found])
        if at and spans[at - 1].last == after and spans[at - 1].size < _INDEXED_PER_SPAN:
            span = spans[at - 1]
        else:
            span = _Span(after, after)
            spans.insert(at, span)
        span.last = Place.of(found[-1][0]) if len(found) == limit else until
        for event_id, ticket_ids, _ in found:
            span.size += 1 + len(ticket_ids)
            for ticket_id in ticket_ids:
                span.ids_by_ticket.setdefault(ticket_id, []).append(event_id)
        while sum(max(one.size, _INDEXED_PER_SPAN // 10) for one in spans) > MOST_INDEXED:
            del spans[0]
        return span
