"""Game servers from Agones fleets, through the Kubernetes API, for `matchmaker worker --agones`."""

from matchmaker.fleets.agones.game_server import AgonesGameServer

__all__ = ["AgonesGameServer"]
