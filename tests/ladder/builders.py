"""Ladders whose players are letters."""


def arena(number):
    x = 5_000 * number
    return {"name": f"room-{number}", "ct": [[x, 0, 0], [x + 50, 0, 0]], "t": [[x, 900, 0], [x + 50, 900, 0]]}


def config(arenas=8, model="elo", **rules):
    ladder = {"round_seconds": 30, "arenas": [arena(number) for number in range(arenas)], **rules}
    return {"ratings": {"board": {"model": model}}, "ladders": {"aim": ladder}}


def start(client, players):
    """The ladder in its first round, with these players from the top."""
    ladder = client.ladder("aim")
    for player_id in players.replace(" ", ""):
        ladder.join(player_id)
    ladder.advance()
    return ladder


def layout(ladder):
    return " ".join("".join(each.player_ids) for each in ladder.state().arenas)


def ratings(client):
    return {row.player_id: (row.rating, row.games) for row in client.leaderboard("board")}
