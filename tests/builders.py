"""Short ways to make tickets, move time and read what happened."""

from matchmaker import Player, Ticket

_TICKET_FIELDS = set(Ticket.model_fields) - {"id", "players", "queue"}


class Clock:
    def __init__(self, now=1_700_000_000.0):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


def solo(name, rating=1500, queue="q", *, id=None, **fields):
    """A ticket whose id is its player's, unless given. Each field goes to the ticket or the player."""
    of_ticket = {key: fields.pop(key) for key in list(fields) if key in _TICKET_FIELDS}
    return Ticket(id=id or name, queue=queue, players=[Player(id=name, rating=rating, **fields)], **of_ticket)


def party(ticket_id, ratings, queue="q", **fields):
    players = [Player(id=name, rating=rating) for name, rating in ratings.items()]
    return Ticket(id=ticket_id, queue=queue, players=players, **fields)


def settle(client):
    for _ in range(10_000):
        if not client.tick():
            return
    raise AssertionError("ticks never settled")


def events(client, event_type=None):
    found = []
    while page := client.read_events(found[-1].id if found else "0"):
        found += page
    return [event for event in found if event_type in (None, event.type)]


def statuses(client, *ticket_ids):
    return [client.get_ticket(ticket_id).status for ticket_id in ticket_ids]


def match_of(client, ticket_id):
    return client.get_match(client.get_ticket(ticket_id).match_id)
