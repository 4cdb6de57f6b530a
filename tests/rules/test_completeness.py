"""Matches hidden among thousands of tickets, and searches that need more than one pass."""

import random

import pytest

from matchmaker.config.queues import QueueConfig
from matchmaker.matching.planner import Planner
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.search import budget
from matchmaker.rules import PairRule
from tests import oracle
from tests.matching.builders import NOW, left_over, plans, rules_for, ticket
from tests.matching.test_against_oracle import seeds
from tests.rules.builders import player


def test_a_ticket_with_many_overlap_values_does_not_hide_the_duels_of_others():
    rng = random.Random(1)
    maps = [f"map{rng.randrange(2_000)}" for _ in range(4_000)]
    pool = [
        ticket(f"t{n}", rng.randint(1000, 2000), overlap=(("ctf",), (own,))) for n, own in enumerate(maps)
    ]
    pool.append(ticket("greedy", overlap=(("ctf",), tuple(f"other{n}" for n in range(65)))))
    found = plans(rules_for(overlap=["mode", "map"]), pool)
    assert len(found) == sum(maps.count(each) // 2 for each in set(maps))


class SameCode(PairRule):
    calls: list[int]

    def allows(self, a, b, clock):
        self.calls[0] += 1
        return a.members[0]["code"] == b.members[0]["code"]


def test_every_duel_is_made_under_a_pair_rule_that_few_pass_and_an_arrival_asks_only_about_itself():
    rng, rule = random.Random(1), SameCode(kind="same_code", calls=[0])
    codes = [rng.randrange(1_000) for _ in range(2_000)]
    pool = [player(f"t{n}", rng.randint(1000, 2000), code=code) for n, code in enumerate(codes)]
    planner = Planner(Rules(QueueConfig(rules={"trial": rule})), pool)
    found = list(filter(None, planner.plan(NOW)))
    assert len(found) == sum(codes.count(each) // 2 for each in set(codes))
    left = left_over(pool, found)
    rule.calls[0], partner = 0, left[len(left) // 2]
    newcomer = player("new", code=partner.members[0]["code"])
    planner.add(newcomer)
    [match] = filter(None, planner.plan(NOW))
    assert match.tickets == [partner, newcomer]
    assert rule.calls[0] < 4 * len(left)


def test_a_duel_is_found_beyond_hundreds_who_block_each_other():
    names = [f"t{n}" for n in range(300)]
    pool = [ticket(name, 1000 + n, blocked=frozenset(names)) for n, name in enumerate(names[1:-1], 1)]
    ends = [ticket(names[0], 1000), ticket(names[-1], 1300)]
    assert [match.tickets for match in plans(rules_for(), pool + ends)] == [ends]


# Each has a rule, what the planted players have (by team and seat), and what a decoy has so that it can play
# with hardly anyone.
_FAMILIES = {
    "share": ({"kind": "share"}, lambda team, seat: ["a", f"b{seat}"], lambda r: [f"d{r.randrange(3000)}"]),
    "team share": (
        {"kind": "share", "scope": "team"},
        lambda team, seat: f"t{team}",
        lambda r: r.randrange(3000),
    ),
    "spread": ({"kind": "spread", "max": 5}, lambda team, seat: seat, lambda r: r.uniform(0, 20_000)),
    "distinct": ({"kind": "distinct"}, lambda team, seat: team * 10 + seat, lambda r: 0),
    "count at least": (
        {"kind": "count", "value": "medic", "min": 1, "scope": "team"},
        lambda team, seat: "scout" if seat else "medic",
        lambda r: "scout",
    ),
    "count at most": (
        {"kind": "count", "value": "spy", "max": 1},
        lambda team, seat: "cook",
        lambda r: "spy",
    ),
    "require": ({"kind": "require", "min": 10}, lambda team, seat: 10 + seat, lambda r: r.randrange(10)),
    "balance": ({"kind": "balance", "max": 1}, lambda team, seat: seat, lambda r: r.randrange(5)),
}


def test_no_match_is_left_among_thousands_that_hold_a_planted_one():
    for rng in seeds(24):
        teams, size = rng.choice([(2, 1), (1, 4), (2, 2), (2, 3), (2, 5), (3, 2)])
        names = rng.sample([name for name in _FAMILIES if name != "balance"], rng.randint(1, 3))
        # The first rule stops each decoy. Under the others it looks like a planted player half of the time.
        names += ["balance"] * (teams > 1 and rng.random() < 0.3)
        named = {name: _FAMILIES[name][0] | {"attribute": name} for name in names}
        if rng.random() < 0.3:
            named["voice"] = {"kind": "share", "attribute": "language", "weight": 40}
        rules = rules_for(teams=teams, team_size=size, window=rng.choice([100, 400]), rules=named)

        def made(name, rating, team, seat, is_decoy, rng=rng, names=names):
            odd = [is_decoy and (not n or rng.random() < 0.5) for n in range(len(names))]
            values = {
                n: _FAMILIES[n][2](rng) if o else _FAMILIES[n][1](team, seat) for n, o in zip(names, odd)
            }
            return player(name, rating, rng.randrange(60), language=rng.randrange(4), **values)

        pool = [made(f"d{n}", round(rng.gauss(1500, 200)), n % teams, n % size, True) for n in range(2_000)]
        planted = [
            made(f"p{n}", rng.randint(1450, 1550), *divmod(n, size), False) for n in range(teams * size)
        ]
        assert oracle.is_match(rules.queue, None, planted, NOW)
        planner = Planner(rules, pool + planted)
        found = list(filter(None, planner.plan(NOW)))
        assert not any(oracle.violations(rules.queue, None, match, NOW) for match in found[:20])
        assert len(left_over(planted, found)) < len(planted), names
        assert not planner.budget.anchors(), names


def lone_balanced_group(count):
    """Powers of two never balance. Four of the tickets do, and one of them finds the others last."""
    decoys = [player(f"d{n}", 1500, waited=5, level=2**n) for n in range(count)]
    levels = [2**40, 2**40 + 2**36 + 2**33, 2**41 + 2**35, 2**41 + 2**36 + 2**35 + 2**33]
    return decoys, [
        player(f"p{n}", 1500 + 10 * n, waited=9 * (n == 0), level=own) for n, own in enumerate(levels)
    ]


BALANCED = {"team_size": 2, "rules": {"even": {"kind": "balance", "attribute": "level", "max": 0}}}


@pytest.fixture
def _small_budget(monkeypatch):
    monkeypatch.setattr(budget, "RESERVE_STEPS", 10_000)
    monkeypatch.setattr(budget, "RESUMED_STEPS", 10_000)


@pytest.mark.usefixtures("_small_budget")
def test_a_search_that_runs_out_of_steps_resumes_while_tickets_come_and_go():
    decoys, planted = lone_balanced_group(20)
    planner, visitor = Planner(rules_for(**BALANCED), decoys + planted), None
    for number in range(400):
        if visitor:
            planner.remove(visitor)
        planner.add(visitor := player(f"v{number}", level=2**30))
        if found := list(filter(None, planner.plan(NOW + 1_000 * number))):
            break
        assert planner.budget.anchors()
    assert number > 3
    assert [match.tickets for match in found] == [planted]


@pytest.mark.usefixtures("_small_budget")
def test_a_worker_counts_unfinished_searches_and_comes_back_to_them(realm, clock):
    client = realm(**BALANCED)
    decoys, planted = lone_balanced_group(14)
    for each in planted + decoys:
        member = each.members[0]
        sent = {"id": member.id, "rating": member.rating, "attributes": member.attributes}
        client.submit({"id": each.id, "queue": "q", "players": [sent]})
    for _ in range(60):
        while client.tick():
            pass
        if client.get_ticket("p0").status == "matched":
            break
        clock.advance(1)
    assert client.get_ticket("p0").status == "matched"
    assert client.status().queues[0].unfinished_searches > 0
