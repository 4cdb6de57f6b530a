"""Refuses a query parameter that its route does not declare: a misspelt `dry_run` must not be skipped."""

from fastapi import Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query

from matchmaker.errors import Invalid, shorten

# These routes ignored unknown parameters when they were released, and callers may rely on it. Add none.
_LENIENT = {
    *("submit", "submit_many", "scan_tickets", "get_ticket", "cancel", "replace", "heartbeat", "wait"),
    *("explain", "accept", "decline", "list_tickets", "drop_connection", "get_player"),
    *("list_matches", "create_match", "get_match", "assign", "fail_placement", "begin_play", "leave"),
    *("disconnect", "reconnect", "set_backfill", "flag", "report", "void", "invalidate"),
    *("leaderboard", "get_rating", "import_ratings", "erase_rating", "audit_trail"),
    *("follow_realm", "follow_ticket", "read_events", "consume", "acknowledge", "drop_group"),
    *("status", "get_config", "pause", "drain", "resume", "tick", "check"),
    *("ladder_state", "ladder_join", "ladder_heartbeat", "ladder_leave", "ladder_report", "ladder_advance"),
    *("healthz", "readyz", "docs", "metrics", "dashboard", "static_file", "overview"),
}


async def known_parameters(request: Request) -> None:
    """A dependency of the whole application."""
    route = request.scope["route"]
    if not request.scope["query_string"] or route.name in _LENIENT:
        return
    known = [one.alias for one in get_flat_params(route.dependant) if isinstance(one.field_info, Query)]
    for name in request.query_params:
        if name not in known:
            takes = ", ".join(known) or "none"
            raise Invalid(f"query: {shorten(name)} is an unknown parameter; the route takes {takes}")
