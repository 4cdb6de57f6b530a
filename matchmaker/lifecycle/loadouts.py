"""The loadouts that a queue allows, on a ticket and in a private challenge alike."""

from collections.abc import Iterable

from matchmaker.config.queues import QueueConfig
from matchmaker.errors import Invalid, shorten
from matchmaker.models.tickets import Player


def check_loadouts(queue: QueueConfig, players: Iterable[Player]) -> None:
    for player in players:
        if queue.loadouts and player.loadout is not None and player.loadout not in queue.loadouts:
            raise Invalid(f"loadout: {shorten(player.loadout)} is not one of {', '.join(queue.loadouts)}")
