"""A short run in which Redis loses data, and planted faults that each rule of the ledger must notice."""

import pickle

import pytest

from tests.chaos import ledger_rules as rules
from tests.chaos import restores
from tests.chaos.runs import run


@pytest.fixture(scope="module")
def verdict(needs_server):
    return run("sqlite", "direct", [restores.restore_snapshot, restores.restart_empty], seed=1)


def test_the_boards_follow_the_ledger_through_losses(verdict):
    assert verdict.problems == {}


def stale_rating(history):
    key, skill = next(iter(history.ledger.values.items()))
    history.ledger.values[key] = skill._replace(xp=skill.xp + 1)


def skipped_change(history):
    place, name, *_ = history.ledger.changes[-1]
    history.ledger.changes.append((place, name, "1\t\t\t0\t0", "2\t\t\t0\t0", "result"))


def uncounted_result(history):
    history.ledger.matches.append(
        next(match for match in history.ledger.matches if match.result and match.rated)
    )


def repeated_duel(history):
    history.ledger.matches.append(next(match for match in history.ledger.matches if match.board == "aim"))


def lost_result(history):
    last = history.acknowledged("report")[-1].outcome
    history.ledger.matches = [match for match in history.ledger.matches if match.id != last.id]


def failed_audit(history):
    history.violations.append("player p1 is not ranked")


PLANTS = [stale_rating, skipped_change, uncounted_result, repeated_duel, lost_result, failed_audit]


@pytest.mark.parametrize(
    ("plant", "rule"), [*zip(PLANTS, rules.RULES, strict=True)], ids=lambda one: one.__name__
)
def test_a_planted_fault_breaks_its_rule(verdict, plant, rule):
    history = pickle.loads(pickle.dumps(verdict.histories[0]))
    assert not list(rule(history))
    plant(history)
    assert list(rule(history))
