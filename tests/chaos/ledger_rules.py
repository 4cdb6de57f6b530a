"""What must hold after Redis has lost data and been rolled forward. Tickets and events may be gone."""

from collections import defaultdict
from dataclasses import dataclass, field

from matchmaker import Match
from matchmaker.store.format.records import parse_skill
from tests.chaos.rules import INITIAL_RATING, the_realm_passes_check
from tests.history.playing import sql


@dataclass
class Ledger:
    """The history and the boards after a run. Ratings are by board and player.

    `at_risk` has for each loss its start and end, and the matches that the history had yet to get.
    """

    at_risk: list = field(default_factory=list)
    boards: dict = field(default_factory=dict)
    values: dict = field(default_factory=dict)
    changes: list = field(default_factory=list)
    matches: list = field(default_factory=list)
    violations: list = field(default_factory=list)

    def read(self, client, database, boards):
        for board in boards:
            cursor = "0"
            while cursor is not None:
                cursor, rows = client.internal.scan_ratings(board, cursor)
                self.boards |= {(board, name): skill for name, (skill, _) in rows.get(None, {}).items()}
        on_boards = "substr(place, 1, 5) = 'board'"
        values = sql(database, f"SELECT substr(place, 7), name, value FROM ledger_values WHERE {on_boards}")
        self.values = {(board, name): parse_skill(value) for board, name, value in values if value}
        self.changes = sql(
            database,
            f"SELECT place, name, old, new, cause FROM ledger_changes JOIN ledger USING (realm, number)"
            f" WHERE {on_boards} ORDER BY number, position",
        )
        documents = sql(database, "SELECT document FROM matches")
        self.matches = [Match.model_validate_json(document) for (document,) in documents]
        self.violations = client.check().violations


def the_boards_are_the_ledgers(history):
    boards, values = history.ledger.boards, history.ledger.values
    for key in {*boards, *values}:
        if boards.get(key) != values.get(key):
            yield f"{key} has {boards.get(key)} in Redis, and {values.get(key)} in the ledger"


def each_change_starts_from_the_last(history):
    last = defaultdict(str)
    for place, name, old, new, cause in history.ledger.changes:
        # A starting record has no old values.
        if old != last[place, name] and cause != "start":
            yield f"{name} on {place} went from {old!r}, but had {last[place, name]!r}"
        last[place, name] = new


def the_boards_count_each_archived_result_once(history):
    moves = defaultdict(list)
    for match in history.ledger.matches:
        for change in match.result.changes if match.result else ():
            moves[match.board, change.player_id].append(change.after - change.before)
    for key in {*moves, *history.ledger.boards}:
        skill, games = history.ledger.boards.get(key), len(moves[key])
        rating = INITIAL_RATING + sum(moves[key])
        if skill is None or skill.games != games or abs(skill.rating - rating) > 0.01:
            yield f"{key} should have {games} games and {rating:.2f}, but has {skill}"


def no_duel_is_archived_twice(history):
    seen = set()
    for match in history.ledger.matches:
        duel = (match.created_at, *match.player_ids)
        if match.queue.startswith("ladder") and duel in seen:
            yield f"the duel {duel} has two results"
        seen.add(duel)


def only_what_the_history_never_got_is_lost(history):
    """A match that the snapshot had live may have been given a second end, and then the first stands."""
    archived = {match.id: match for match in history.ledger.matches}
    for call in history.acknowledged("report"):
        told, kept = call.outcome, archived.get(call.outcome.id)
        stands = kept and (kept.result == told.result or kept.ended_at < told.ended_at)
        at_risk = any(
            told.id in ids or start <= told.ended_at <= end for start, end, ids in history.ledger.at_risk
        )
        if not (stands or at_risk):
            yield f"match {told.id} took a result at {told.ended_at}, but the history has {kept!r}"


RULES = [
    the_boards_are_the_ledgers,
    each_change_starts_from_the_last,
    the_boards_count_each_archived_result_once,
    no_duel_is_archived_twice,
    only_what_the_history_never_got_is_lost,
    the_realm_passes_check,
]
