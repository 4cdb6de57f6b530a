"""Files of tickets, to enqueue or to replay."""

import json
import os
import random
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from matchmaker.config.queues import QueueConfig
from matchmaker.errors import Invalid, shorten
from matchmaker.files import cells
from matchmaker.files.attributes import typed_for_its_queues
from matchmaker.files.columns import PLAYER, Column, Layout
from matchmaker.files.records import Record, Records
from matchmaker.models.fields import MAX_MATCH_SIZE, MAX_SECONDS, new_id
from matchmaker.models.tickets import Player, Ticket

# Room for seconds since the Unix epoch, but not for milliseconds.
MAX_ARRIVAL = 10**11
_ID_BYTES = 10

_OF_PLAYER: dict[str, cells.Reader] = {
    "rating": cells.whole,
    "mu": cells.measure,
    "sigma": cells.measure,
    "rtt": cells.nested,
    "roles": cells.names,
    "loadout": cells.text,
    "guest": cells.yes_or_no,
    "blocked": cells.names,
}
_OF_TICKET: dict[str, cells.Reader] = {
    "id": cells.text,
    "queue": cells.text,
    "also": cells.names,
    "region": cells.text,
    "teams": cells.names,
    "max_gap": cells.whole,
    "allow_bots": cells.yes_or_no,
    "no_fill": cells.yes_or_no,
    "connection_id": cells.text,
    "attributes": cells.nested,
    "at": cells.measure,
    "patience": cells.measure,
}
# Only a line of JSON has `join`. As a heading it would make attributes such as `coin` look misspelt.
_TICKET_KEYS = {
    name: Column(name, name, None, read) for name, read in {**_OF_TICKET, "join": cells.text}.items()
}
_PLAYER_KEYS = {
    name: Column(name, name, None, read) for name, read in {"id": cells.text, **_OF_PLAYER}.items()
}
_LAYOUT = Layout(
    fields={PLAYER: cells.player_id, "party": cells.text, **_OF_PLAYER, **_OF_TICKET},
    aliases={"playerid": PLAYER, "ticket": "id", "ticketid": "id", "partyid": "party", "role": "roles"},
    prefixes={
        "rtt": ("rtt", cells.measure),
        **dict.fromkeys(["attr", "attribute", "attributes"], ("attributes", cells.attribute)),
    },
    others="attr",
)


class TicketRow(NamedTuple):
    """A ticket and the line that it starts on. `at` and `patience` are seconds, for a replay."""

    line: int
    ticket: Ticket
    at: float | None
    patience: float | None


class TicketFile:
    """The tickets of a CSV or JSON Lines file; `-` is standard input. A bad row raises `Invalid`.

    Every pass streams the same tickets, generated ids included. `queue` is for rows that name none.
    With `queues`, an attribute that their rules read as a number or a list becomes one.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        queue: str | None = None,
        queues: Mapping[str, QueueConfig] | None = None,
    ) -> None:
        self._records = Records(path, _LAYOUT, verbatim="players")
        self._error = self._records.source.error
        self._queue, self._queues = queue, queues or {}
        self._seed = new_id()
        self.name = self._records.source.name

    def __iter__(self) -> Iterator[TicketRow]:
        ids = random.Random(self._seed)
        for line, fields in self._tickets():
            at = self._seconds(line, "at", fields.pop("at", None), MAX_ARRIVAL)
            patience = self._seconds(line, "patience", fields.pop("patience", None), MAX_SECONDS)
            if "id" not in fields:
                fields["id"] = ids.randbytes(_ID_BYTES).hex()
            if fields.setdefault("queue", self._queue) is None:
                raise self._error(line, "names no queue; add a 'queue' column, or give one with --queue")
            ticket = self._records.validate(line, Ticket, fields)
            try:
                ticket = typed_for_its_queues(ticket, self._queues)
            except Invalid as error:
                raise self._error(line, str(error)) from None
            yield TicketRow(line, ticket, at, patience)

    def _tickets(self) -> Iterator[tuple[int, Record]]:
        """Each ticket's fields, with the rows of a party joined."""
        start, party, held = 0, None, Record()
        for line, record in self._records:
            label = None if "players" in record else record.pop("party", None)
            if held and label != party:
                yield start, held
                held = {}
            fields = self._loosened(line, record) if "players" in record else self._nested(line, record)
            if label is None:
                yield line, fields
            elif held:
                self._join(line, held, fields)
            else:
                start, party, held = line, label, fields
        if held:
            yield start, held

    def _nested(self, line: int, record: Record) -> Record:
        if PLAYER not in record:
            raise self._error(line, "the player is empty; fill it in, or remove the row")
        player = {name: record.pop(name) for name in record.keys() & _OF_PLAYER.keys()}
        player["id"] = record.pop(PLAYER)
        # Checked here, so that a message names this member's line and not the party's first.
        record["players"] = [self._records.validate(line, Player, player)]
        return record

    def _loosened(self, line: int, record: Record) -> Record:
        """A ticket's own JSON, with `1500.0` and the like read as they are in a flat row."""
        fields = self._read_known(line, record, _TICKET_KEYS)
        if isinstance(players := fields.get("players"), list):
            fields["players"] = [
                self._read_known(line, player, _PLAYER_KEYS) if isinstance(player, dict) else player
                for player in players
            ]
        return fields

    def _read_known(self, line: int, values: Record, known: dict[str, Column]) -> Record:
        columns = [known.get(name) for name in values]
        return values | self._records.read(line, columns, values.values())

    def _join(self, line: int, party: Record, member: Record) -> None:
        party["players"] += member.pop("players")
        if len(party["players"]) > MAX_MATCH_SIZE:
            raise self._error(line, f"the party has over {MAX_MATCH_SIZE} players; check the 'party' column")
        self._agree(line, party, member)

    def _agree(self, line: int, party: Record, member: Record) -> None:
        for name, value in member.items():
            known = party.setdefault(name, value)
            if isinstance(known, dict) and isinstance(value, dict):
                self._agree(line, known, value)
            elif known != value:
                raise self._error(
                    line,
                    f"{shorten(name)} is {shorten(value)}, but {shorten(known)} earlier in the party; "
                    "a party is one ticket, so give it one value",
                )

    def _seconds(self, line: int, name: str, value: Any, limit: int) -> float | None:
        if value is None:
            return None
        if type(value) not in (int, float) or not 0 <= value <= limit:
            raise self._error(line, f"{name} {shorten(value)} must be seconds, from 0 to {limit}")
        return float(value)


def ticket_line(ticket: Ticket, at: float | None = None, patience: float | None = None) -> str:
    """One line of JSON, without its line end, that `TicketFile` reads back."""
    times = {name: value for name, value in (("at", at), ("patience", patience)) if value is not None}
    return json.dumps(times | ticket.model_dump(exclude_defaults=True), separators=(",", ":"))
