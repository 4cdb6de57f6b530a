"""Who is rated by a result, what they gain, and how that is taken back."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from matchmaker.config.boards import BoardConfig, XpConfig
from matchmaker.errors import Invalid
from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.models.matches import Match, RatingChange, Result
from matchmaker.models.ratings import Season
from matchmaker.rating.lineups import Lineups, absentees, as_made, as_played, at_the_start, let_down
from matchmaker.rating.odds import Odds
from matchmaker.rating.roles import in_role
from matchmaker.rating.scores import Played, with_scores
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings


def after_result(
    board: BoardConfig, odds: Odds, match: Match, result: Result, skills: Mapping[str, Skill]
) -> dict[str, Skill]:
    """A leaver shares their team's loss, but not its gain or XP. One who joined in play gets only the XP.

    Where a player never came and nobody took their seat, those whom that let down lose nothing.
    """
    ranks, made, played, absent = result.ranks, as_made(match), as_played(match), absentees(match)
    spared = let_down(match, at_the_start(match)) if absent else [False] * len(made)
    rated = _rate(odds, match, played, ranks, skills)
    # Leaving before play is no way to dodge a loss.
    if played != made:
        rated = _rate(odds, match, made, ranks, skills) | rated
    if board.use_scores and result.scores:
        # The score of part of a game says little.
        whole = {
            seat.id: Played(skills[seat.id], rated[seat.id], team, result.scores[seat.id], seat.role)
            for team, seats in enumerate(played)
            for seat in seats
            if seat.id in result.scores
            and seat.id in rated
            and seat.state != "left"
            and seat.id not in absent
        }
        rated.update(zip(whole, with_scores(odds.model, list(whole.values()), ranks)))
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
    teams = [
        [
            _shifted(odds, skills[seat.id], seat.bonus) if seat.bonus else skills[seat.id]
            for seat in lineups[n]
        ]
        for n in playing
    ]
    try:
        rated = odds.rate(teams, [ranks[n] for n in playing], [match.teams[n].name for n in playing])
    except ArithmeticError:
        raise Invalid("the players' stored ratings are too far apart to rate; import sane ones") from None
    seats = [seat for number in playing for seat in lineups[number]]
    return {
        seat.id: _shifted(odds, new, -seat.bonus) if seat.bonus else new
        for seat, new in zip(seats, chain(*rated))
    }


def _shifted(odds: Odds, skill: Skill, points: int) -> Skill:
    """A party's bonus counts in what is expected of it, and is no part of the rating that results."""
    return odds.model.moved(skill, skill.rating + points)


def _xp(xp: XpConfig, rank: int, ranks: Sequence[int]) -> int:
    if rank > min(ranks):
        return xp.loss
    return xp.draw if ranks.count(rank) > 1 else xp.win


def change(
    standings: Standings, player_id: str, before: Skill, after: Skill, role: str | None
) -> RatingChange:
    made = RatingChange(
        player_id=player_id, before=before.rating, after=after.rating, xp=after.xp - before.xp, role=role
    )
    if standings.board.tiers:
        made.tier_before, made.tier_after = standings.tier(before), standings.tier(after)
    if before.sigma and after.sigma:
        if before.mu is not None and after.mu is not None:
            made.mu_change, made.sigma_change = after.mu - before.mu, after.sigma - before.sigma
        elif before.volatility and after.volatility:
            made.deviation_change = after.sigma - before.sigma
            made.volatility_change = after.volatility - before.volatility
    return made


def counted(standings: Standings, skill: Skill, made: RatingChange, sign: int) -> Skill:
    """Add one result's change to a rating that later results may have moved on, or with -1 subtract it."""
    sigma = _plus(skill.sigma, sign * (made.sigma_change or made.deviation_change or 0))
    # An import or an absence may have given back the doubt that the result took away.
    if sign < 0 and sigma and (most := standings.newcomer.sigma) and (skill.sigma or 0) <= most:
        sigma = min(sigma, most)
    skill = skill._replace(
        games=max(skill.games + sign, 0),
        xp=max(skill.xp + sign * made.xp, 0),
        sigma=sigma,
        volatility=_plus(skill.volatility, sign * (made.volatility_change or 0)),
    )
    if skill.mu is not None and made.mu_change is not None:
        mu = skill.mu + sign * made.mu_change
        return skill._replace(rating=POINTS_PER_MU * mu, mu=mu)
    start, end = (made.before, made.after)[::sign]
    # With no later result, the value is right to the last bit.
    return skill._replace(rating=end if skill.rating == start else skill.rating + (end - start))


def carried_to(match: Match, seasons: Mapping[str, Season]) -> dict[str, float]:
    """The boards of later seasons that have a share of the match's rating changes, and that share."""
    shares, share, season = {}, 1.0, seasons.get(match.board or "")
    while season and (match.ended_at or 0) <= season.started_at:
        share = shares[season.new] = share * season.keep
        season = seasons.get(season.new)
    return shares


def counted_in_part(standings: Standings, skill: Skill, made: RatingChange, sign: int, share: float) -> Skill:
    """`counted` for what a season carries over of one result: that share of the points, and all the XP."""
    moved = standings.model.moved(skill, skill.rating + sign * share * (made.after - made.before))
    return moved._replace(xp=max(skill.xp + sign * made.xp, 0))


def _plus(value: float | None, added: float) -> float | None:
    """The sum, as long as that is above zero."""
    return value + added if value and value + added > 0 else value


def audited(standings: Standings, player_id: str, before: Skill, after: Skill) -> list[dict[str, Any]]:
    """An audit entry's `changes` for one player: their rating, or else each of their roles that changed."""
    changes = []
    for role in (before.roles or {}) | (after.roles or {}):
        old, new = (in_role(standings.model, skill, role).shown() for skill in (before, after))
        if old != new:
            changes.append({"player_id": player_id, "role": role, "before": old, "after": new})
    return changes or [{"player_id": player_id, "before": before.shown(), "after": after.shown()}]
