"""A rating on a match's seat."""

from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.models.matches import Seat
from matchmaker.rating.skill import Skill, points


def seat_of(player_id: str, skill: Skill) -> Seat:
    if skill.mu is None:
        return Seat(id=player_id, rating=points(skill.rating), deviation=skill.sigma)
    return Seat(id=player_id, rating=points(skill.rating), mu=skill.mu, sigma=skill.sigma)


def skill_of(seat: Seat) -> Skill:
    """As the odds see it: with the party's bonus."""
    mu = None if seat.mu is None else seat.mu + seat.bonus / POINTS_PER_MU
    return Skill(seat.rating + seat.bonus, mu, seat.sigma or seat.deviation)
