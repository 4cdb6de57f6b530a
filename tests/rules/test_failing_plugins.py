"""A plug-in that raises for one ticket holds that ticket, and no other."""

import pytest

from matchmaker.rules import (
    AttributeRule,
    CountRule,
    DistinctRule,
    LineupRule,
    PairRule,
    RangeRule,
    SharedRule,
    TicketRule,
    registry,
)
from tests.builders import settle, statuses


def level(ticket):
    return int(ticket.members[0]["level"])


class Ticketed(TicketRule):
    def admits(self, ticket, clock):
        return level(ticket) > 0


class ByAttribute(AttributeRule, Ticketed):
    attribute: str = "level"


class Ranged(RangeRule):
    def span(self, ticket):
        return level(ticket), level(ticket)

    def width(self, clock):
        return 99


class Shared(SharedRule):
    def values(self, ticket, clock):
        return frozenset([level(ticket) > 0])


class Distinct(DistinctRule):
    def claims(self, ticket):
        return [level(ticket)]


class Counted(CountRule):
    def count(self, ticket, clock):
        return int(level(ticket) > 0)

    def bounds(self, clock):
        return 0, 99


class Paired(PairRule):
    def allows(self, a, b, clock):
        return level(a) + level(b) > 0


class Whole(LineupRule):
    def holds(self, lineup, clock):
        return sum(map(level, lineup.tickets)) > 0


class Ordered(PairRule):
    def allows(self, a, b, clock):
        return bool(sorted([a.members[0]["level"], b.members[0]["level"]]))


def played(realm, monkeypatch, kind, team_size, **more):
    monkeypatch.setattr(registry, "rule_class", lambda _: kind)
    client = realm(team_size=team_size, rules={"mine": {"kind": "mine", **more}})
    for number, own in enumerate(["high", *range(1, 31)]):
        player = {"id": f"t{number}", "rating": 1500, "attributes": {"level": own}}
        client.submit({"id": f"t{number}", "queue": "q", "players": [player]})
    settle(client)
    assert statuses(client, *[f"t{n}" for n in range(31)]) == ["waiting"] + ["matched"] * 30
    for number in range(2 * team_size - 1):
        player = {"id": f"u{number}", "rating": 1500, "attributes": {"level": number + 1}}
        client.submit({"id": f"u{number}", "queue": "q", "players": [player]})
    return client


@pytest.mark.parametrize("team_size", [1, 5])
@pytest.mark.parametrize("kind", [Ticketed, ByAttribute, Ranged, Shared, Distinct, Counted, Paired, Whole])
def test_only_the_ticket_is_held_and_the_log_and_explain_say_why(realm, monkeypatch, caplog, kind, team_size):
    client = played(realm, monkeypatch, kind, team_size)
    assert 1 <= caplog.text.count("the rule 'mine' raised an error for ticket 't0', which is held") <= 2
    told = client.explain("t0")
    assert told.held_by == "mine"
    assert "the plug-in behind the rule mine fails for your ticket (ValueError: " in told.summary
    assert "plug-in" not in client.explain("u0").summary


def test_a_rule_that_raises_only_for_unlike_tickets_keeps_those_apart(realm, monkeypatch, caplog):
    client = played(realm, monkeypatch, Ordered, 1)
    assert "which cannot play together" in caplog.text
    assert "fails for you with some others (TypeError: " in client.explain("t0").summary
