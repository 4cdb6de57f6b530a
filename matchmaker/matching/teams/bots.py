"""Bots for the empty seats, rated so that the teams come out level."""

from collections.abc import Sequence

from matchmaker.config.queues import QueueConfig
from matchmaker.matching.pool.entries import Member
from matchmaker.models.fields import MAX_RATING, POINTS_PER_MU
from matchmaker.models.matches import BotProfile

# `bot_profile` describes a bot of this rating. Its delay and mistakes halve for each `_HALVING` points more.
_REFERENCE_RATING = 1500
_HALVING = 800
_MAX_HALVINGS = 2


def bot_members(humans: Sequence[Sequence[Member]], sizes: Sequence[int]) -> list[list[Member]]:
    """For each team, the bots that bring its mean to that of the teams without bots, or of all humans."""
    everyone = [member for team in humans for member in team]
    full = [sum(m.rating for m in team) / size for team, size in zip(humans, sizes) if len(team) == size]
    target = (min(full) + max(full)) / 2 if full else round(sum(m.rating for m in everyone) / len(everyone))
    sigmas = [member.sigma for member in everyone if member.sigma is not None]
    sigma = sum(sigmas) / len(sigmas) if sigmas else None
    teams: list[list[Member]] = []
    number = 0
    for team, size in zip(humans, sizes):
        points = round(target * size) - sum(member.rating for member in team)
        teams.append([])
        for empty in range(size - len(team), 0, -1):
            rating = max(-MAX_RATING, min(points // empty, MAX_RATING))
            points -= rating
            number += 1
            mu = None if everyone[0].mu is None else rating / POINTS_PER_MU
            teams[-1].append(Member(f"bot-{number}", rating, mu, sigma))
    return teams


def bot_profile(queue: QueueConfig, rating: int) -> BotProfile:
    base = queue.bot_profile
    if queue.rating_from is False:
        rating = _REFERENCE_RATING  # Its 0 says nothing of the players' skill.
    scale = 0.5 ** max(-_MAX_HALVINGS, min((rating - _REFERENCE_RATING) / _HALVING, _MAX_HALVINGS))
    return BotProfile(
        reaction_ms=round(base.reaction_ms * scale), mistake_rate=round(min(base.mistake_rate * scale, 1), 4)
    )
