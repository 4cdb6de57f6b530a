"""Carries a change that was made on lost ground over to what the ledger has. Nothing here does I/O."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from matchmaker.config.boards import BoardConfig
from matchmaker.history import entries as kinds
from matchmaker.history.entries import Change
from matchmaker.models.matches import Match
from matchmaker.rating.models import model_of
from matchmaker.rating.models.protocol import RatingModel
from matchmaker.rating.roles import in_role, overall, with_role
from matchmaker.rating.skill import Skill
from matchmaker.store.format.records import encode_skill, parse_skill

_IMPORTS = ("import_ratings", "bulk_import")
# These follow from the old value, and are worked out again where they are still due.
_DERIVED = ("decay", "upkeep", "carry")
_Number = TypeVar("_Number", float, float | None)


def rebased(cause: str, change: Change, present: str | None, boards: Mapping[str, BoardConfig]) -> str:
    """The value after the change, given the ledger's `present` one. None means that it never had any."""
    if present is None:
        return change.new
    if cause == kinds.START:
        return present
    # Of a player whom the ledger lacked, it took Redis's whole rating, with the results of no journal.
    if present in (change.old, change.new):
        return change.new
    if change.place.startswith(kinds.BOARD):
        board = boards.get(change.place.removeprefix(kinds.BOARD)) or BoardConfig()
        return _rating(cause, change, present, model_of(board))
    if change.place.startswith(f"{kinds.NOTES}offences") and change.new and present:
        return _offences(change, present)
    if change.place.startswith(kinds.NOTES):
        # A pardon stands, and so does the longer of two penalties.
        return change.new and max(change.new, present, key=lambda note: int(note.partition("\t")[0] or 0))
    return change.new if change.name == "states" else present


def _offences(change: Change, present: str) -> str:
    """The counts add up, and the longer lock-out stands. `include/lockouts.lua` describes the record."""
    old, new, now = (note.split("\t") for note in (change.old or "0\t0 0 0 0", change.new, present))
    # The same match cannot be an offence twice.
    if new[2:3] == now[2:3]:
        return present
    was, became, stands = ([int(number) for number in note[1].split()] for note in (old, new, now))
    counts = [count + max(after - before, 0) for before, after, count in zip(was[:2], became, stands)]
    standing = " ".join(map(str, [*counts, *map(max, became[2:], stands[2:])]))
    return "\t".join([str(max(int(new[0]), int(now[0]))), standing, *new[2:3], now[1]][: len(new)])


def _rating(cause: str, change: Change, present: str, model: RatingModel) -> str:
    if cause == "erase_rating":
        return change.new
    if cause in _DERIVED or not change.new:
        return present
    newcomer = model.initial()
    old, new = (parse_skill(record) if record else newcomer for record in (change.old, change.new))
    now = parse_skill(present) if present else newcomer._replace(origin_ms=new.origin_ms)
    # An import or an erasure has already wiped out what this takes back.
    wiped = cause in ("invalidate", "correct") and (not present or now.origin_ms != old.origin_ms)
    if wiped or now.kind != new.kind:
        return present
    return encode_skill(_role_by_role(model, _imported if cause in _IMPORTS else _moved, now, old, new))


def moved(model: RatingModel, skill: Skill, old: Skill, new: Skill) -> Skill:
    """By as much as `old` was to `new`. Those are the points that the players were shown."""
    return _role_by_role(model, _moved, skill, old, new)


def _role_by_role(
    model: RatingModel, apply: Callable[[Skill, Skill, Skill], Skill], skill: Skill, old: Skill, new: Skill
) -> Skill:
    whole = apply(skill, old, new)
    if not new.roles:
        return with_role(model, skill, None, whole)
    roles = {role: apply(*[in_role(model, one, role) for one in (skill, old, new)]) for role in new.roles}
    return overall(model, whole, (skill.roles or {}) | roles)


def _imported(skill: Skill, old: Skill, new: Skill) -> Skill:
    """An import sets the rating, and keeps the fields that its row left out."""
    if old == new:
        return skill
    given: dict[str, Any] = {name: value for name, value, was in zip(Skill._fields, new, old) if value != was}
    return skill._replace(**given)._replace(rating=new.rating, mu=new.mu, roles=skill.roles)


def _moved(skill: Skill, old: Skill, new: Skill) -> Skill:
    played = new.played_ms != old.played_ms and (new.played_ms or 0) >= (skill.played_ms or 0)
    times = new if played else skill
    return skill._replace(
        rating=_added(skill.rating, old.rating, new.rating),
        mu=_added(skill.mu, old.mu, new.mu),
        sigma=_scaled(skill.sigma, old.sigma, new.sigma),
        volatility=_scaled(skill.volatility, old.volatility, new.volatility),
        games=max(skill.games + new.games - old.games, 0),
        xp=max(skill.xp + new.xp - old.xp, 0),
        played_ms=times.played_ms,
        entered_ms=times.entered_ms,
        decays=times.decays,
        seed=skill.seed or (new.seed if old.seed is None else None),
    )


def _added(value: _Number, old: float | None, new: float | None) -> _Number:
    return value if value is None or old is None or new is None else value + (new - old)


def _scaled(value: float | None, old: float | None, new: float | None) -> float | None:
    """By a ratio, which keeps it above zero."""
    return value * new / old if value and old and new else value


def is_same(match: Match, archived: Match | None) -> bool:
    """A private challenge's id may have been another's."""
    return archived is not None and archived.created_at == match.created_at


def contradicts(match: Match, archived: Match) -> bool:
    """Whether the history has an end of this match, or a change to it, that Redis's copy lacks."""
    theirs = _course(archived)
    return _course(match)[: len(theirs)] != theirs


def _course(match: Match) -> list[tuple[float | None, str]]:
    """Without erasures, which a restore repeats at another time."""
    steps = [(entry.at, entry.type) for entry in match.timeline if entry.type != "player_erased"]
    return [(match.ended_at, match.status), *steps]
