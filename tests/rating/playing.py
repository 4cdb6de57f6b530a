"""Short ways to play rated matches in queue `q`, on board `r`."""

from matchmaker import Player, Ticket
from tests.builders import match_of, settle

DAY = 86_400


def board(**keys):
    return {"ratings": {"r": keys}}


def meet(client, *teams):
    """A match between these parties, such as `"ab", "c"`, in which each letter is a player."""
    states = client.submit_many(
        [Ticket(queue="q", players=[Player(id=name) for name in team]) for team in teams]
    )
    settle(client)
    return match_of(client, states[0].id)


def places(match, **ranks):
    """The ranks to report: those given for each team's named player, and last place for the others."""
    return [min(ranks.get(seat.id, len(match.teams)) for seat in team.players) for team in match.teams]


def beat(client, winners, losers):
    match = meet(client, winners, losers)
    return client.report(match.id, places(match, **{winners[0]: 1}))


def set_ratings(client, on="r", games=0, **ratings):
    client.import_ratings(
        on, [{"player_id": name, "rating": r, "games": games} for name, r in ratings.items()]
    )


def leaders(client, on="r", **options):
    return "".join(row.player_id for row in client.leaderboard(on, **options))


def ratings(client, names, on="r"):
    return [client.get_rating(on, name).rating for name in names]
