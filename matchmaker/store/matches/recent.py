"""Each player's recent matches, in the queues that go by them. `include/recent.lua` keeps the list."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import from_json, to_json

from matchmaker.config.queues import QueueConfig
from matchmaker.models.matches import Match
from matchmaker.rules.candidates import Member, PastMatch


def note_name(player_id: str) -> str:
    return f"recent\t{player_id}"


def to_remember(
    queue: str,
    config: QueueConfig,
    match_id: str,
    seats: Iterable[tuple[str, str, bool]],
    attributes: Mapping[str, str],
    now_ms: int,
) -> dict[str, Any]:
    """As `include/recent.lua` takes it. A seat is a player's id, their team, and `off_role`."""
    until = str(now_ms + config.remembers_ms)
    drawn = {name: attributes[name] for name in config.drawn if name in attributes}
    end = f"\t{to_json(drawn).decode()}" if drawn else ""
    alike: dict[tuple[str, bool], list[str]] = {}
    for player_id, team, off_role in seats:
        alike.setdefault((team, off_role), []).append(note_name(player_id))
    start = f"{until}\t{match_id}\t{now_ms}\t{queue}\t"
    lines = {f"{start}{team}\t{off_role:d}{end}": names for (team, off_role), names in alike.items()}
    return {"match": match_id, "due": until, "lines": lines}


def seats_of(match: Match) -> list[tuple[str, str, bool]]:
    return [
        (seat.id, team.name, seat.off_role)
        for team in match.teams
        for seat in team.players
        if not seat.bot and seat.state != "left"
    ]


def parse_recent(note: str, now_ms: int) -> Iterator[tuple[str, str, PastMatch]]:
    """The queue, the id and the facts of each match that has not lapsed, newest first."""
    for line in note.split("\n"):
        until, match_id, at, queue, team, off_role, *drawn = line.split("\t")
        if int(until) > now_ms:
            yield queue, match_id, PastMatch(int(at), team, off_role == "1", *map(from_json, drawn))


def recall(queue: str, members: Sequence[Member], notes: Sequence[str | None], now_ms: int) -> None:
    for member, note in zip(members, notes):
        if note:
            member.recent = {key: past for its, key, past in parse_recent(note, now_ms) if its == queue}
