"""Who is rated by a result, what he gains, and how that is taken back."""

from collections.abc import Mapping, Sequence

from matchmaker.config.boards import BoardConfig, XpConfig
from matchmaker.errors import Invalid
from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.models.matches import RatingChange, Seat, Team
from matchmaker.rating.models import rate
from matchmaker.rating.skill import Skill


def after_result(
    board: BoardConfig, teams: Sequence[Team], ranks: Sequence[int], skills: Mapping[str, Skill]
) -> dict[str, Skill]:
    """A leaver shares his team's loss, but not its gain or XP. A backfilled player gets only the XP."""
    starters = [
        ([seat for seat in team.players if not seat.backfilled], rank) for team, rank in zip(teams, ranks)
    ]
    starters = [(seats, rank) for seats, rank in starters if seats]
    after = dict(skills)
    if len(starters) > 1:
        try:
            rated = rate(
                board,
                [[skills[seat.id] for seat in seats] for seats, _ in starters],
                [rank for _, rank in starters],
            )
        except ArithmeticError:
            raise Invalid("the players' stored ratings are too far apart to rate; import sane ones") from None
        for (seats, _), new_skills in zip(starters, rated):
            for seat, new in zip(seats, new_skills):
                if seat.state != "left" or new.rating < skills[seat.id].rating:
                    after[seat.id] = new
    for team, rank in zip(teams, ranks):
        for seat in team.players:
            skill = after[seat.id]
            after[seat.id] = skill._replace(
                games=skill.games + 1, xp=skill.xp + _xp(board.xp, seat, rank, ranks)
            )
    return after


def _xp(xp: XpConfig, seat: Seat, rank: int, ranks: Sequence[int]) -> int:
    if seat.state == "left":
        return 0
    if rank > min(ranks):
        return xp.loss
    return xp.draw if ranks.count(rank) > 1 else xp.win


def change(player_id: str, before: Skill, after: Skill) -> RatingChange:
    made = RatingChange(
        player_id=player_id, before=before.rating, after=after.rating, xp=after.xp - before.xp
    )
    if before.mu is not None and before.sigma and after.mu is not None and after.sigma:
        made.mu, made.sigma = after.mu - before.mu, after.sigma - before.sigma
    return made


def reverse(skill: Skill, made: RatingChange) -> Skill:
    """Subtract one result's change from a rating that later results may have moved on."""
    skill = skill._replace(games=max(skill.games - 1, 0), xp=max(skill.xp - made.xp, 0))
    if skill.mu is not None and skill.sigma and made.mu is not None and made.sigma is not None:
        mu, sigma = skill.mu - made.mu, skill.sigma - made.sigma
        return skill._replace(rating=POINTS_PER_MU * mu, mu=mu, sigma=sigma if sigma > 0 else skill.sigma)
    # With no later result, the old value comes back to the last bit.
    rating = made.before if skill.rating == made.after else skill.rating - (made.after - made.before)
    return skill._replace(rating=rating)
