"""Which queues Lua may match on arrival. A key that is not listed here sends a queue to the planner."""

from matchmaker.config.queues import QueueConfig

_SHORTCUT_KNOWS = frozenset(
    # It applies these itself.
    {
        "teams",
        "team_size",
        "rating",
        "match_by",
        "window",
        "target_wait",
        "tie_break",
        "widen_by",
        "ticket_ttl",
        "heartbeat_ttl",
    }
    # These make no difference to a full match of solo tickets that bring only a rating.
    | {"fill", "min_players", "max_size_gap", "bots_after", "bot_profile", "max_rtt", "loadouts", "defaults"}
    | {"max_party_size", "party_rating", "max_party_spread", "team_split", "fair_weights", "player_worth"}
    | {"reconnect_grace", "match_ttl", "while_playing", "penalties", "reveal"}
)
_LUA_KNOWS = _SHORTCUT_KNOWS | {
    "split_by",
    "joins_per_minute",
    "quit_penalty",
    "accept_within",
}
_LUA_WIDENS_BY = ("oldest", "newest")


def lua_can_match(queue: QueueConfig) -> bool:
    return _keys_set(queue) <= _LUA_KNOWS and queue.widen_by in _LUA_WIDENS_BY


def shortcut_can_match(queue: QueueConfig) -> bool:
    return _keys_set(queue) <= _SHORTCUT_KNOWS and lua_can_match(queue)


def _keys_set(queue: QueueConfig) -> set[str]:
    return set(queue.model_dump(exclude_defaults=True))
