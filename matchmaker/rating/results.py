"""Who is rated by a result, what they gain, and how that is taken back."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from matchmaker.config.boards import BoardConfig, XpConfig
from matchmaker.errors import Invalid
from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.models.matches import Match, RatingChange
from matchmaker.models.ratings import Season
from matchmaker.rating.lineups import Lineups, absentees, as_made, as_played, at_the_start, let_down
from matchmaker.rating.odds import Odds
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings


def after_result(
    board: BoardConfig, odds: Odds, match: Match, ranks: Sequence[int], skills: Mapping[str, Skill]
) -> dict[str, Skill]:
    """A leaver shares their team's loss, but not its gain or XP. One who joined in play gets only the XP.

    Where a player never came and nobody took their seat, those whom that let down lose nothing.
    """
    made, played, absent = as_made(match), as_played(match), absentees(match)
    spared = let_down(match, at_the_start(match)) if absent else [False] * len(made)
    rated = _rate(odds, match, played, ranks, skills)
    # Leaving before play is no way to dodge a loss.
    if played != made:
        rated = _rate(odds, match, made, ranks, skills) | rated
    after = {}
    for team, players, rank, is_spared in zip(match.teams, played, ranks, spared):
        has_leaver = any(seat.state == "left" for seat in players)
        for seat in team.players:
            old = skills[seat.id]
            new = old if seat.backfilled and match.started_at is None else rated.get(seat.id, old)
            loss = old.rating - new.rating
            quitter = seat.state == "left" or seat.id in absent
            if is_spared and loss > 0 and seat.id not in absent:
                new = old
            elif quitter:
                new = new if loss > 0 else old
            elif has_leaver and loss > 0 and board.leaver_relief:
                new = odds.model.moved(new, old.rating - loss * (1 - board.leaver_relief))
            xp = 0 if quitter else _xp(board.xp, rank, ranks)
            after[seat.id] = new._replace(games=old.games + 1, xp=old.xp + xp)
    return after


def _rate(
    odds: Odds, match: Match, lineups: Lineups, ranks: Sequence[int], skills: Mapping[str, Skill]
) -> dict[str, Skill]:
    playing = [number for number, seats in enumerate(lineups) if seats]
    if len(playing) < 2:
        return {}
    teams = [[_shifted(odds, skills[seat.id], seat.bonus) for seat in lineups[number]] for number in playing]
    try:
        rated = odds.rate(teams, [ranks[n] for n in playing], [match.teams[n].name for n in playing])
    except ArithmeticError:
        raise Invalid("the players' stored ratings are too far apart to rate; import sane ones") from None
    seats = [seat for number in playing for seat in lineups[number]]
    return {seat.id: _shifted(odds, new, -seat.bonus) for seat, new in zip(seats, chain(*rated))}


def _shifted(odds: Odds, skill: Skill, points: int) -> Skill:
    """A party's bonus counts in what is expected of it, and is no part of the rating that results."""
    return odds.model.moved(skill, skill.rating + points) if points else skill


def _xp(xp: XpConfig, rank: int, ranks: Sequence[int]) -> int:
    if rank > min(ranks):
        return xp.loss
    return xp.draw if ranks.count(rank) > 1 else xp.win


def change(standings: Standings, player_id: str, before: Skill, after: Skill) -> RatingChange:
    made = RatingChange(
        player_id=player_id, before=before.rating, after=after.rating, xp=after.xp - before.xp
    )
    if standings.board.tiers:
        made.tier_before, made.tier_after = standings.tier(before), standings.tier(after)
    if before.sigma and after.sigma:
        if before.mu is not None and after.mu is not None:
            made.mu, made.sigma = after.mu - before.mu, after.sigma - before.sigma
        elif before.volatility and after.volatility:
            made.deviation, made.volatility = after.sigma - before.sigma, after.volatility - before.volatility
    return made


def reverse(standings: Standings, skill: Skill, made: RatingChange) -> Skill:
    """Subtract one result's change from a rating that later results may have moved on."""
    sigma, most = _less(skill.sigma, made.sigma or made.deviation), standings.newcomer.sigma
    # An import or an absence may have given back the doubt that the result took away.
    if sigma and most and (skill.sigma or 0) <= most:
        sigma = min(sigma, most)
    skill = skill._replace(
        games=max(skill.games - 1, 0),
        xp=max(skill.xp - made.xp, 0),
        sigma=sigma,
        volatility=_less(skill.volatility, made.volatility),
    )
    if skill.mu is not None and made.mu is not None:
        mu = skill.mu - made.mu
        return skill._replace(rating=POINTS_PER_MU * mu, mu=mu)
    # With no later result, the old value comes back to the last bit.
    rating = made.before if skill.rating == made.after else skill.rating - (made.after - made.before)
    return skill._replace(rating=rating)


def carried_to(match: Match, seasons: Mapping[str, Season]) -> dict[str, float]:
    """The boards of later seasons that have a share of the match's rating changes, and that share."""
    shares, share, season = {}, 1.0, seasons.get(match.board or "")
    while season and (match.ended_at or 0) <= season.started_at:
        share = shares[season.new] = share * season.keep
        season = seasons.get(season.new)
    return shares


def reverse_carried(standings: Standings, skill: Skill, made: RatingChange, share: float) -> Skill:
    """Subtract what a season carried over of one result: that share of the points, and all the XP."""
    moved = standings.model.moved(skill, skill.rating - share * (made.after - made.before))
    return moved._replace(xp=max(skill.xp - made.xp, 0))


def _less(value: float | None, added: float | None) -> float | None:
    """The value without what was added, as long as that leaves it above zero."""
    return value - added if value and added and value > added else value


def audited(player_id: str, before: Skill, after: Skill) -> dict[str, Any]:
    """One of an audit entry's `changes`."""
    return {"player_id": player_id, "before": before.shown(), "after": after.shown()}
