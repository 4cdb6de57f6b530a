"""Short ways to gather a lobby, and to read it."""

from matchmaker import Player


def player(name, rating=1500, **fields):
    return Player(id=name, rating=rating, **fields)


def gather(client, *players, ready=True, **settings):
    """A lobby that the first player leads. A name stands for a player rated 1500."""
    first, *others = [player(one) if isinstance(one, str) else one for one in players]
    lobby = client.create_lobby(first, **settings)
    for one in others:
        client.join_lobby(lobby.code, one)
        client.set_ready(lobby.id, one.id, ready)
    return client.get_lobby(lobby.id)


def names(lobby):
    return [member.id for member in lobby.members]


def sides(match):
    return {team.name: sorted(seat.id for seat in team.players) for team in match.teams}
