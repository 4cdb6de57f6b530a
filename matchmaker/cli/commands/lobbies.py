"""`matchmaker lobby`: look at lobbies, and drive one by hand."""

from typing import Any

import click
from pydantic import TypeAdapter

from matchmaker.cli import arguments
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, table
from matchmaker.cli.wording import show_facts, show_ticket, with_reason
from matchmaker.files.attributes import typed_for_its_queues
from matchmaker.lifecycle.lobbies import no_lobby
from matchmaker.models.fields import checked
from matchmaker.models.lobbies import DEFAULT_LOBBY_SIZE, Lobby
from matchmaker.models.tickets import Ticket
from matchmaker.store.tickets.player_tokens import DEFAULT_TTL

_LOBBY = click.argument("name", metavar="LOBBY")
_PLAYER = click.argument("player_id", metavar="PLAYER")
_RATING = click.argument("rating", required=False)
_QUEUE = click.option("--queue", "-q", metavar="NAME", help="Needed if the realm has several.")
_REGION = click.option("--region", metavar="NAME", help="Play in this region.")
_ROLES = click.option("--role", "roles", multiple=True, metavar="NAME", help="Preferred first.")
_ATTRIBUTES = click.option(
    "--attribute", "attributes", multiple=True, metavar="NAME=VALUE", help="Repeat a name for a list."
)


@click.group()
def lobby() -> None:
    """Look at lobbies, and drive one by hand. LOBBY is a lobby's id or its code."""


@lobby.command(cls=arguments.TakesNegatives)
@_PLAYER
@_RATING
@_ROLES
@_ATTRIBUTES
@click.option("--max-players", type=int, default=DEFAULT_LOBBY_SIZE, show_default=True, help="Its size.")
@click.option("--public", is_flag=True, help="List it while it has room.")
@click.option("--key", help="Makes a repeat safe.")
@pass_context
def create(
    context: Context,
    /,
    player_id: str,
    rating: str | None,
    roles: tuple[str, ...],
    attributes: tuple[str, ...],
    **options: Any,
) -> None:
    """Make a lobby that PLAYER leads. Without RATING, their stored rating is used."""
    player = _player(player_id, rating, roles)
    _show(context, context.client.create_lobby(player, attributes=_attributes(attributes), **options))


@lobby.command(cls=arguments.TakesNegatives)
@click.argument("code")
@_PLAYER
@_RATING
@_ROLES
@pass_context
def join(context: Context, code: str, player_id: str, rating: str | None, roles: tuple[str, ...]) -> None:
    """Put a player into the lobby that has this code."""
    _show(context, context.client.join_lobby(code, _player(player_id, rating, roles)))


@lobby.command()
@_LOBBY
@pass_context
def show(context: Context, name: str) -> None:
    """Show a lobby and its members."""
    _show(context, _find(context, name))


@lobby.command("list")
@_ATTRIBUTES
@click.option("--limit", type=arguments.LIMIT, default=50, show_default=True, help="The most to show.")
@click.option("--after", metavar="ID", help="The last lobby of the page before.")
@pass_context
def list_(context: Context, attributes: tuple[str, ...], limit: int, after: str | None) -> None:
    """List public lobbies with room, oldest first."""
    found = context.client.list_lobbies(_attributes(attributes), limit, after=after)
    if context.json:
        for one in found:
            json_line(one)
        return
    rows = [(one.id, one.code, one.status, one.leader, _places(one), _described(one)) for one in found]
    if rows:
        console().print(table(["Lobby", "Code", "Status", "Leader", "Players", "Attributes"], rows))
    more = f"; for more, add --after {found[-1].id}" if len(found) == limit else ""
    click.echo(f"{len(found):,} listed{more}.")


@lobby.command()
@_LOBBY
@click.argument("players", nargs=-1, required=True)
@click.option("--not", "undo", is_flag=True, help="Take it back, which cancels a waiting ticket.")
@pass_context
def ready(context: Context, name: str, players: tuple[str, ...], undo: bool) -> None:
    """Mark members as ready for the next game."""
    found = _find(context, name)
    for player_id in players:
        found = context.client.set_ready(found.id, player_id, not undo)
    _show(context, found)


@lobby.command()
@_LOBBY
@_PLAYER
@_ROLES
@click.option("--team", metavar="NAME", help="For a private match. Empty text for any.")
@pass_context
def member(context: Context, name: str, player_id: str, roles: tuple[str, ...], team: str | None) -> None:
    """Change a member's roles or team. With neither, it is their heartbeat."""
    lobby_id = _find(context, name).id
    _show(context, context.client.update_member(lobby_id, player_id, roles=list(roles) or None, team=team))


@lobby.command()
@_LOBBY
@_PLAYER
@pass_context
def leave(context: Context, name: str, player_id: str) -> None:
    """Let a member leave. The last to leave closes the lobby."""
    _show(context, context.client.leave_lobby(_find(context, name).id, player_id))


@lobby.command()
@_LOBBY
@_PLAYER
@click.option("--ban", is_flag=True, help="The code stops working for them.")
@pass_context
def remove(context: Context, name: str, player_id: str, ban: bool) -> None:
    """Put a member out."""
    _show(context, context.client.remove_member(_find(context, name).id, player_id, ban=ban))


@lobby.command()
@_LOBBY
@click.option("--leader", metavar="PLAYER", help="Hand the lobby over.")
@click.option("--lock/--unlock", "locked", default=None, help="A locked lobby takes no new members.")
@click.option("--public/--private", default=None, help="Whether it is listed.")
@click.option("--max-players", type=int, help="Its size.")
@_ATTRIBUTES
@pass_context
def update(context: Context, /, name: str, attributes: tuple[str, ...], **changes: Any) -> None:
    """Change a lobby. Any --attribute replaces all the old ones."""
    given = _attributes(attributes) or None
    _show(context, context.client.update_lobby(_find(context, name).id, attributes=given, **changes))


@lobby.command()
@_LOBBY
@_QUEUE
@_REGION
@_ATTRIBUTES
@click.option("--also", multiple=True, metavar="QUEUE", help="Search this queue too, with the one ticket.")
@click.option("--allow-bots", is_flag=True, help="Consent to a match with bots.")
@click.option("--no-fill", is_flag=True, help="Have no strangers on the party's team.")
@click.option("--join", metavar="MATCH", help="Take open seats in this live match, and nowhere else.")
@pass_context
def queue(
    context: Context, /, name: str, queue: str | None, attributes: tuple[str, ...], **fields: Any
) -> None:
    """Queue the members as one party. All but the leader must be ready."""
    found = _find(context, name)
    queue, typed = _for_queue(context, found, queue, attributes, fields["also"])
    state = context.client.queue_lobby(found.id, queue, attributes=typed, **fields)
    (json_line if context.json else show_ticket)(state)


@lobby.command()
@_LOBBY
@_QUEUE
@_REGION
@_ATTRIBUTES
@click.option("--backfill", is_flag=True, help="Let strangers from the queue take the open seats.")
@pass_context
def start(
    context: Context, /, name: str, queue: str | None, attributes: tuple[str, ...], **options: Any
) -> None:
    """Start a private match of the members. All but the leader must be ready."""
    found = _find(context, name)
    queue, typed = _for_queue(context, found, queue, attributes)
    match = context.client.start_lobby(found.id, queue, attributes=typed, **options)
    if context.json:
        return json_line(match)
    teams = [(f"Team {team.name}", ", ".join(seat.id for seat in team.players)) for team in match.teams]
    show_facts([("Match", match.id), ("Status", match.status), ("Region", match.region), *teams])


@lobby.command()
@_LOBBY
@arguments.audit_options(required=False)
@pass_context
def close(context: Context, name: str, by: str, reason: str) -> None:
    """Send everyone away, and cancel the lobby's ticket."""
    _show(context, context.client.close_lobby(_find(context, name).id, by=by, reason=reason))


@lobby.command()
@_LOBBY
@_PLAYER
@click.option("--ttl", type=float, default=DEFAULT_TTL, show_default=True, help="Seconds until it expires.")
@click.option("--queue", "-q", "queues", multiple=True, metavar="NAME", help="Where its leader may play.")
@pass_context
def token(context: Context, name: str, player_id: str, ttl: float, queues: tuple[str, ...]) -> None:
    """Print a token for a member's own client."""
    issued = context.client.issue_lobby_token(_find(context, name).id, player_id, ttl=ttl, queues=queues)
    if context.json:
        return json_line(issued)
    click.echo(issued.token)


def _find(context: Context, name: str) -> Lobby:
    if found := context.client.internal.find_lobby(name):
        return found
    raise no_lobby(name)


def _player(player_id: str, rating: str | None, roles: tuple[str, ...]) -> dict[str, Any]:
    player: dict[str, Any] = {"id": player_id}
    if rating is not None:
        player["rating"] = arguments.whole("RATING", rating)
    return player | ({"roles": list(roles)} if roles else {})


def _attributes(texts: tuple[str, ...]) -> dict[str, Any]:
    values: dict[str, list[str]] = {}
    for name, value in arguments.pairs("--attribute", texts):
        values.setdefault(name, []).append(value)
    return {name: given[0] if len(given) == 1 else given for name, given in values.items()}


def _for_queue(
    context: Context, found: Lobby, queue: str | None, texts: tuple[str, ...], also: tuple[str, ...] = ()
) -> tuple[str, dict[str, Any]]:
    """What is typed is text, and only the queue knows which attributes are numbers."""
    queues = context.client.get_config().queues
    queue = arguments.the_one("queue", queue, queues)
    fields = {"queue": queue, "also": list(also), "attributes": found.attributes | _attributes(texts)}
    ticket = checked(TypeAdapter(Ticket), fields | {"players": [{"id": found.leader}]}, "ticket")
    return queue, typed_for_its_queues(ticket, queues).attributes


def _places(found: Lobby) -> str:
    return f"{len(found.members)} of {found.max_players}"


def _described(found: Lobby) -> str:
    return ", ".join(f"{name}={value}" for name, value in found.attributes.items())


def _show(context: Context, found: Lobby) -> None:
    if context.json:
        return json_line(found)
    ticket, kind = (
        found.ticket,
        ("public" if found.public else "private") + (", locked" if found.locked else ""),
    )
    show_facts(
        [
            ("Lobby", found.id),
            ("Code", found.code),
            ("Status", f"{found.status} ({kind})"),
            ("Players", _places(found)),
            ("Attributes", _described(found) or None),
            (
                "Ticket",
                ticket and f"{ticket.id} in {ticket.queue}: {with_reason(ticket.status, ticket.reason)}",
            ),
            ("Match", found.match_id),
        ]
    )
    rows = [
        (
            one.id,
            "leader" if one.id == found.leader else "",
            "yes" if one.ready else "no",
            one.team,
            ", ".join(one.roles) or None,
        )
        for one in found.members
    ]
    if rows:
        console().print(table(["Member", "", "Ready", "Team", "Roles"], rows))
