"""What `join.lua` may match on arrival. Whatever is not listed goes to the planner.

A new key of a queue, or a new field of a ticket or a player, is therefore right without any change to Lua.
"""

from collections.abc import Iterable

from matchmaker.config.queues import QueueConfig

_QUEUE_KEYS = frozenset(
    # It applies these itself.
    {
        "teams",
        "team_size",
        "rating",
        "match_by",
        "window",
        "tie_break",
        "widen_by",
        "ticket_ttl",
        "heartbeat_ttl",
    }
    | {"max_rtt", "split_by", "joins_per_minute", "quit_penalty", "accept_within"}
    # These make no difference to a full match of solo tickets.
    | {"fill", "min_players", "max_size_gap", "bots_after", "bot_profile", "loadouts", "defaults"}
    | {"max_party_size", "party_rating", "max_party_spread", "team_split", "fair_weights", "player_worth"}
    | {"reconnect_grace", "match_ttl", "while_playing", "penalties", "reveal"}
)
_TICKET_FIELDS = frozenset(
    {"queue", "players", "attributes", "region", "teams", "max_gap", "allow_bots", "connection_id", "also"}
)
_PLAYER_FIELDS = frozenset(
    {"rating", "mu", "sigma", "rtt", "roles", "loadout", "guest", "blocked", "attributes"}
)
_WIDENS_BY = ("oldest", "newest")


def lua_can_match(queue: QueueConfig) -> bool:
    return queue.model_dump(exclude_defaults=True).keys() <= _QUEUE_KEYS and queue.widen_by in _WIDENS_BY


def lua_can_judge(ticket_fields: Iterable[str], player_fields: Iterable[str]) -> bool:
    """The fields are those of a solo ticket that differ from their defaults, other than ids."""
    return _TICKET_FIELDS.issuperset(ticket_fields) and _PLAYER_FIELDS.issuperset(player_fields)
