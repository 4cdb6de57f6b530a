"""Made-up players, named as such, whose tickets fit a queue's rules."""

import random
from typing import Any

from matchmaker.config.queues import QueueConfig
from matchmaker.models.fields import new_id
from matchmaker.simulation.attributes import draw_party, made_up_attributes, needs_pings

_MEAN_RATING = 1500
_RATING_DEVIATION = 350
_REGIONS = ("test-east", "test-west")
_USUAL_RTT_LIMIT = 80
# As shares of the queue's first max_rtt, so that a player always reaches their own region.
_NEAR = (0.2, 0.8)
_FAR = (0.8, 2.0)


def made_up_ticket(name: str, queue: QueueConfig, rng: random.Random, label: str = "") -> dict[str, Any]:
    """A solo ticket's fields. Sides and roles come as often as the queue has seats for them."""
    rating = round(rng.gauss(_MEAN_RATING, _RATING_DEVIATION))
    player: dict[str, Any] = {"id": f"test-{label or new_id()[:12]}", "rating": rating}
    ticket: dict[str, Any] = {"queue": name, "players": [player]}
    roles = queue.roles
    if isinstance(queue.teams, list):
        (team,) = rng.choices(queue.teams, [team.size for team in queue.teams])
        ticket["teams"], roles = [team.name], team.roles or roles
    if roles:
        player["roles"] = rng.choices([*roles], [*roles.values()])
    if queue.loadouts:
        player["loadout"] = rng.choice(queue.loadouts)
    if queue.rules or queue.rating_from:
        (player["attributes"],) = draw_party(made_up_attributes([queue], {}), 1, rng)
        if queue.rating_from:
            player["attributes"][queue.rating_from] = rating
    if queue.max_rtt or needs_pings(queue):
        limit = min(queue.max_rtt.at(0), _USUAL_RTT_LIMIT) if queue.max_rtt else _USUAL_RTT_LIMIT
        regions = queue.regions or _REGIONS
        home = rng.choice(regions)
        player["rtt"] = {r: int(limit * rng.uniform(*(_NEAR if r == home else _FAR))) for r in regions}
    if queue.split_by or queue.overlap:
        ticket["attributes"] = dict.fromkeys([*queue.split_by, *queue.overlap], "test")
    return ticket
