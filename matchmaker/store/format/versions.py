"""The stored formats. A realm keeps the first until it uses something newer, so that upgrades can roll."""

from pydantic import BaseModel

from matchmaker.config import Config

FIRST_FORMAT = 1
FORMAT = 2

_FIRST_KEYS = {
    "realm": ("queues ratings ladders delivery retention event_retention max_events"),
    "delivery": ("mode attempts attempt_timeout place_within"),
    "queues": (
        "teams team_size roles fill max_party_size party_rating rating match_by tie_break widen_by"
        " window max_rtt max_imbalance max_team_gap min_players max_size_gap split_by overlap gather"
        " ticket_ttl heartbeat_ttl joins_per_minute loadouts bots_after bot_profile accept_within"
        " backfill quit_penalty reconnect_grace match_ttl"
    ),
    "ratings": ("model initial k mu sigma xp"),
    "ladders": ("round_seconds arenas spawns rating heartbeat_ttl max_waiting"),
}
_FIRST_MODELS = ("elo", "openskill")


def format_for(config: Config) -> int:
    """The oldest format that can hold whatever is stored under this configuration."""
    tables: list[tuple[str, BaseModel]] = [("realm", config)]
    tables += [("delivery", config.delivery)] if config.delivery else []
    for kind in ("queues", "ratings", "ladders"):
        tables += [(kind, table) for table in getattr(config, kind).values()]
    old_keys = all(
        table.model_dump(exclude_defaults=True).keys() <= set(_FIRST_KEYS[kind].split())
        for kind, table in tables
    )
    old_models = all(board.model in _FIRST_MODELS for board in config.ratings.values())
    old_values = all(
        queue.widen_by != "mean" and not any(team.min_size for team in queue.layout)
        for queue in config.queues.values()
    )
    return FIRST_FORMAT if old_keys and old_values and old_models else FORMAT
