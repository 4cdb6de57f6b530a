"""A rating on a match's seat."""

from matchmaker.models.matches import Seat
from matchmaker.rating.skill import Skill, points


def seat_of(player_id: str, skill: Skill) -> Seat:
    if skill.mu is None:
        return Seat(id=player_id, rating=points(skill.rating), deviation=skill.sigma)
    return Seat(id=player_id, rating=points(skill.rating), mu=skill.mu, sigma=skill.sigma)


def skill_of(seat: Seat) -> Skill:
    return Skill(seat.rating, seat.mu, seat.sigma or seat.deviation)
