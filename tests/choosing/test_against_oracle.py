"""Random queues under a target wait, held to brute force while tickets come and time passes."""

import pytest

from matchmaker.config.targets import TargetWait
from matchmaker.matching.planner import Planner
from matchmaker.matching.queue_rules import Rules
from tests import oracle
from tests.matching import builders
from tests.matching.builders import NOW, left_over
from tests.matching.test_against_oracle import seeds
from tests.rules import builders as named

TARGET_MS = 4_000


def with_target(rules):
    return Rules(
        rules.queue.model_copy(update={"target_wait": TargetWait(p90=TARGET_MS / 1000)}), rules.board
    )


@pytest.mark.parametrize("build", [builders, named], ids=["keys", "named rules"])
def test_every_match_is_legal_and_no_ticket_that_has_one_waits_four_targets(build):
    made = held = 0
    for rng in seeds(150):
        rules = with_target(build.random_rules(rng))
        planner, waiting, now_ms = Planner(rules), [], NOW
        for number in range(10):
            for new in build.random_pool(rng, rules, rng.randint(0, min(3, 7 - len(waiting))), f"r{number}-"):
                new.created_ms = now_ms - rng.choice([0, 0, 0, 3_000, 14_000])
                waiting.append(new)
                planner.add(new)
            found = list(filter(None, planner.plan(now_ms)))
            assert not any(oracle.violations(rules.queue, rules.board, match, now_ms) for match in found)
            assert all(match.cost["spread"] >= 0 for match in found)
            waiting, made = left_over(waiting, found), made + len(found)
            due_ms = planner.next_change_ms() or now_ms + 60_000
            assert due_ms > now_ms
            # A limit that relaxes between two rounds is seen in the second.
            at_ms = max(due_ms - 301, now_ms)
            for bots in (False, True):
                for tickets in oracle.all_matches(rules.queue, rules.board, waiting, at_ms, bots):
                    assert at_ms - min(each.created_ms for each in tickets) < 4 * TARGET_MS
                    held += 1
            now_ms = rng.choice([due_ms, now_ms + 500, now_ms + 6_000])
    assert made > 200
    assert held > 20


def test_every_backfill_is_legal_and_an_overdue_ticket_is_never_kept_from_one():
    filled = 0
    for rng in seeds(150):
        rules = with_target(builders.random_rules(rng))
        pool, opening = (
            builders.random_pool(rng, rules, rng.randint(1, 6)),
            builders.random_opening(rng, rules),
        )
        now_ms = NOW + 4 * TARGET_MS
        found = list(filter(None, Planner(rules, pool).plan(now_ms, [opening])))
        assert not any(oracle.violations(rules.queue, rules.board, m, now_ms, [opening]) for m in found)
        seated = sum(len(each.members) for match in found if match.backfill_of for each in match.tickets)
        assert seated == oracle.most_backfilled(rules.queue, opening, pool, now_ms)
        filled += bool(seated)
    assert filled > 30
