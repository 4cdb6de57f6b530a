"""Turns a ticket into what the planner reads, as a realm would on its way through Redis."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import fmean

from matchmaker.errors import Invalid
from matchmaker.models.tickets import Ticket
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import ITEM, StoredTicket
from matchmaker.store.tickets.filing import file_ticket
from matchmaker.store.tickets.rows import full_row
from matchmaker.store.tickets.validation import check_ticket

_BLANK = StoredTicket(*[""] * len(StoredTicket._fields))


def stored(queue: Queue, ticket: Ticket, seq: int, now_ms: int, board: Sequence[int]) -> StoredTicket:
    """Every player brings a rating. `board` is in order, and is read only for percentiles."""
    if ticket.join:
        raise Invalid("join: it names a match of a real realm, which a simulation does not have")
    check_ticket(queue, ticket)
    filing, config = file_ticket(queue, ticket), queue.config
    ratings = [int(skill.partition(",")[0]) for skill in filing.skills]
    most = None if config.rating_from else config.max_party_spread
    if most is not None and (spread := max(ratings) - min(ratings)) > most:
        raise Invalid(f"the party's ratings span {spread} points, over the max_party_spread of {most:.10g}")
    rating = filing.rating
    if queue.percentile:
        places = [50 * (bisect_left(board, own) + bisect_right(board, own)) / len(board) for own in ratings]
        rating = str(math.floor((max if config.party_rating == "max" else fmean)(places) + 0.5))
    row = full_row(queue, ticket, filing, "")
    return _BLANK._replace(
        seq=f"{seq:x}",
        created=str(now_ms),
        rating=rating,
        pool=filing.pool,
        size=str(len(ratings)),
        kind=filing.kind,
        skills=";".join(filing.skills),
        players=ITEM.join([player.id for player in ticket.players]),
        body=row.rstrip("\n").rpartition("\t")[2],
    )
