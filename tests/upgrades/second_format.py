"""Goes on from `history.play`, to a realm that holds every kind of record that format 2 added."""

from matchmaker import Player, Ticket
from tests.builders import match_of, settle, solo
from tests.upgrades.history import CONFIG, DELIVERY

RANKED = {
    "model": "glicko2",
    "placement_games": 1,
    "inactive_after": 5_000,
    "tiers": {"low": 0, "high": 1600},
}
ADDED = {
    "ratings": CONFIG["ratings"] | {"spring": RANKED, "summer": RANKED},
    "queues": CONFIG["queues"]
    | {
        "fair": {
            "team_size": 2,
            "rating": "spring",
            "team_split": "fair",
            "sides": "alternate",
            "party_bonus": {2: 15},
            "rules": {"fresh": {"kind": "rematch", "within": 600}},
        },
        "ruled": {
            "rating_from": "skill",
            "defaults": {"skill": 10.5},
            "rules": {"levels": {"kind": "spread", "attribute": "level", "max": {0: 1, 500: 5}}},
        },
        "asked": {"accept_within": 500},
    },
    "penalties": {"decline": [400]},
}


def play_on(client):
    client.apply(CONFIG | DELIVERY | ADDED, by="operator-1", reason="a new mode")
    duo = Ticket(id="f-duo", queue="fair", players=[Player(id="f1"), Player(id="f2")])
    client.submit_many([duo, solo("f3", None, "fair"), solo("f4", None, "fair")])
    settle(client)
    played = client.assign(match_of(client, "f3").id, {})
    client.report(played.id, [1, 2])
    client.adjust_rating("spring", "f1", 25, by="moderator-1", reason="a lost connection")
    client.start_season("spring", "summer")
    client.submit_many([solo("dodger", queue="asked"), solo("patient", queue="asked")])
    client.decline("dodger", "dodger")
    client.pardon("no1", by="moderator-1", reason="an appeal")
    client.submit(solo("anywhere", 1500, "ruled", attributes={"level": 12}, also=["fair"]))
    settle(client)
