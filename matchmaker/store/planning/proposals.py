"""Writes a plan as the match that `commit.lua` stores. `include/documents.lua` does the same on arrival."""

from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from matchmaker.lifecycle import backfill
from matchmaker.matching.pool.entries import Member, Plan, PlannedTeam
from matchmaker.models.assignments import inherited
from matchmaker.models.matches import Match
from matchmaker.models.quality import MatchCost
from matchmaker.rules.applied import Waits
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import FILING, StoredTicket
from matchmaker.store.matches.recent import to_remember
from matchmaker.store.matches.snapshots import Amendment, Snapshot
from matchmaker.store.monitoring.lateness import tally_waits
from matchmaker.store.monitoring.quality import tally
from matchmaker.store.monitoring.rule_counts import tally_rules


def proposal(
    queue: Queue,
    plan: Plan,
    match_id: str,
    take_records: Callable[[list[str]], list[str]],
    parents: Snapshot,
    now_ms: int,
) -> dict[str, Any]:
    ticket_ids = [ticket.id for ticket in plan.tickets]
    records = take_records(ticket_ids)
    first = records[0]
    document = _document(queue, plan, match_id, ticket_ids, first, now_ms)
    entry: dict[str, Any] = {
        "id": match_id,
        "status": queue.status,
        "due": str(now_ms + queue.status_ms),
        "kind": "backfill" if plan.backfill_of else "bot" if "bots" in document else "human",
        "pace_ms": getattr(Waits.of(plan.tickets, now_ms), queue.config.widen_by),
        "tickets": ticket_ids,
        "seqs": [ticket.seq for ticket in plan.tickets],
        "books": "",
        # For `include/seating.lua`.
        "direct": queue.status == "ready" and not plan.backfill_of,
    }
    if FILING in "".join(records):
        # Some must leave other pools too.
        entry["direct"], entry["pool"] = False, StoredTicket.parse(first).pool
    if queue.rules.size > 2 and entry["kind"] == "human" and len(plan.teams) > 1:
        entry["counts"] = tally(queue.name, plan)
    if plan.cost is not None:
        entry["counts"] = entry.get("counts", {}) | tally_waits(queue.name, plan)
    if plan.gave_way:
        entry["counts"] = entry.get("counts", {}) | tally_rules(queue.name, plan.gave_way)
    if queue.status == "ready" and queue.remembers_ms:
        seats = [
            (seat["id"], team["name"], "off_role" in seat)
            for team in document["teams"]
            for seat in team["players"]
            if "bot" not in seat
        ]
        entry["recent"] = to_remember(
            queue.name, queue.config, plan.backfill_of or match_id, seats, plan.attributes, now_ms
        )
    if queue.config.backfill or plan.backfill_of:
        by_id = dict(zip(ticket_ids, records))
        if plan.backfill_of:
            amendment = Amendment(parents, queue.realm_config, now_ms)
            parent, match = amendment.work.record(plan.backfill_of), Match.model_validate(document)
            backfill.reserve(amendment.work, parent, match, by_id)
            for team, reserved in zip(document["teams"], match.teams):
                for seat, given in zip(team["players"], reserved.players):
                    seat |= {"replaces": given.replaces} if given.replaces else {}
            if queue.status == "ready":
                backfill.take_seats(amendment.work, parent, match)
                if (assignment := inherited(parent.match.assignment, match.player_ids)) is not None:
                    document["assignment"], entry["assignment"] = assignment, to_json(assignment).decode()
            entry["parent"] = amendment.change()
        else:
            document["backfill_open"], pool = True, StoredTicket.parse(first).pool
            entry["books"] = to_json({"pool": pool, "tickets": by_id, "structure": queue.structure}).decode()
            if (
                queue.status == "ready"
                and len(document["player_ids"]) + document.get("bots", 0) < queue.config.match_size
            ):
                entry["opening"] = pool
    entry["document"] = to_json(document)
    return entry


def _document(
    queue: Queue, plan: Plan, match_id: str, ticket_ids: list[str], first: str, now_ms: int
) -> dict[str, Any]:
    """The match's JSON, without the fields that have their default."""
    config = queue.config
    bots, teams = 0, []
    for team in plan.teams:
        bots += len(team.bots)
        teams.append(_team(team, match_id, plan.backfill_of is not None))
    document: dict[str, Any] = {
        "id": match_id,
        "queue": queue.name,
        "status": queue.status,
        "player_ids": [member.id for ticket in plan.tickets for member in ticket.members],
        "ticket_ids": ticket_ids,
        "created_at": now_ms / 1000,
    }
    if plan.backfill_of:
        document["backfill_of"] = plan.backfill_of
    document["teams"], document["rated"] = teams, False
    if config.rating:
        guests = any(seat.get("guest") for team in teams for seat in team["players"])
        document["board"] = config.rating
        document["rated"] = len(plan.teams) > 1 and not (bots or guests or plan.backfill_of)
    if config.split_by or plan.attributes:
        given = config.defaults | StoredTicket.parse(first).content().get("attributes", {})
        document["attributes"] = {name: given[name] for name in config.split_by} | plan.attributes
    if plan.cost is not None:
        document["cost"] = MatchCost.of(plan.cost).model_dump(exclude_defaults=True)
    if plan.region is not None:
        document["region"] = plan.region
    if bots:
        document["bots"] = bots
    if queue.status == "proposed":
        document["accept_by"] = (now_ms + queue.status_ms) / 1000
    return document


def _team(team: PlannedTeam, match_id: str, backfilled: bool) -> dict[str, Any]:
    seats = []
    for ticket, member, role in team.seats:
        seat: dict[str, Any] = {"id": member.id, "ticket_id": ticket.id, "rating": member.rating}
        if member.extras or member.sigma is not None:
            _describe(seat, member, role)
        elif role:
            seat["role"] = role
        if role and member.is_off_role(role):
            seat["off_role"] = True
        if backfilled:
            seat["backfilled"] = True
        seats.append(seat)
    for bot in team.bots:
        seat = {
            "id": f"{bot.member.id}-{match_id}",
            "rating": bot.member.rating,
            "bot": True,
            "profile": bot.profile,
        }
        _describe(seat, bot.member, bot.role)
        seats.append(seat)
    return {
        "name": team.name,
        "players": seats,
        "win_probability": team.win_probability,
        "ordinal": team.ordinal,
    }


def _describe(seat: dict[str, Any], member: Member, role: str | None) -> None:
    if member.mu is not None:
        seat["mu"], seat["sigma"] = member.mu, member.sigma
    elif member.sigma is not None:
        seat["deviation"] = member.sigma
    if role:
        seat["role"] = role
    if member.extras:
        seat.update(member.extras)
