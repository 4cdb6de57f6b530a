"""Refuses a query parameter that its route does not declare: a misspelt `dry_run` must not be skipped."""

from fastapi import Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query

from matchmaker.errors import Invalid, shorten


async def known_parameters(request: Request) -> None:
    """A dependency of the whole application."""
    route = request.scope["route"]
    if not request.scope["query_string"]:
        return
    known = [one.alias for one in get_flat_params(route.dependant) if isinstance(one.field_info, Query)]
    for name in request.query_params:
        if name not in known:
            takes = ", ".join(known) or "none"
            raise Invalid(f"query: {shorten(name)} is an unknown parameter; the route takes {takes}")
