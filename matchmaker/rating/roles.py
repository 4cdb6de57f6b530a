"""A rating for each role. They are kept within the player's overall rating, which is their mean."""

import math
from statistics import fmean

from matchmaker.rating.models.protocol import RatingModel
from matchmaker.rating.skill import Skill

# How far skill in one role may lie from skill in the others, as a share of the doubt about a newcomer.
_DOUBT_OF_A_NEW_ROLE = 0.6


def in_role(model: RatingModel, skill: Skill, role: str | None) -> Skill:
    """A role that they have not played starts from the overall rating, less sure. No role is the overall."""
    if role is None:
        return skill
    if skill.roles and role in skill.roles:
        return skill.roles[role]
    return new_role(skill, model.initial().sigma)


def new_role(skill: Skill, most: float | None) -> Skill:
    """`most` is the doubt about a newcomer."""
    sigma = skill.sigma
    if sigma and most and sigma < most:
        sigma = min(math.hypot(sigma, _DOUBT_OF_A_NEW_ROLE * most), most)
    return Skill(skill.rating, skill.mu, sigma, volatility=skill.volatility)


def with_role(model: RatingModel, skill: Skill, role: str | None, new: Skill) -> Skill:
    """The player once `in_role` has become `new`. A change to the overall rating moves every role as far."""
    if role is None:
        if not skill.roles:
            return new
        shift = new.rating - skill.rating
        return new._replace(
            roles={name: model.moved(own, own.rating + shift) for name, own in skill.roles.items()}
        )
    old = in_role(model, skill, role)
    played_ms = max(skill.played_ms or 0, new.played_ms or 0) or None
    totals = skill._replace(
        games=max(skill.games + new.games - old.games, 0),
        xp=max(skill.xp + new.xp - old.xp, 0),
        played_ms=played_ms,
        entered_ms=None if played_ms else skill.entered_ms,
    )
    return overall(model, totals, (skill.roles or {}) | {role: new})


def seeded(skill: Skill, role: str | None, new: Skill, now_ms: int) -> Skill:
    """`new`, with a note of where it started from if the player is new to this role."""
    if role is None or not skill.roles or role in skill.roles:
        return new
    total = sum([own.games + 1 for own in skill.roles.values()])
    return new._replace(seed=(now_ms, {name: (own.games + 1) / total for name, own in skill.roles.items()}))


def passed_on(model: RatingModel, skill: Skill, role: str | None, points: float, earned_ms: int) -> Skill:
    """A role's points of that time have changed. So do the roles that have started from it since."""
    if role is None or not skill.roles:
        return skill
    # A role comes after those that it started from.
    shifts, roles = {role: points}, dict(skill.roles)
    for name, own in skill.roles.items():
        if name != role and own.seed and own.seed[0] >= earned_ms:
            shifts[name] = sum([share * shifts.get(source, 0) for source, share in own.seed[1].items()])
            roles[name] = model.moved(own, own.rating + shifts[name]) if shifts[name] else own
    return overall(model, skill, roles)


def overall(model: RatingModel, skill: Skill, roles: dict[str, Skill]) -> Skill:
    """The player with these roles. Each counts by its games, and one more, since an import may have none."""
    weights = [own.games + 1 for own in roles.values()]
    sigma = skill.sigma and fmean([own.sigma or 0 for own in roles.values()], weights)
    rating = fmean([own.rating for own in roles.values()], weights)
    return model.moved(skill, rating)._replace(sigma=sigma, roles=roles)
