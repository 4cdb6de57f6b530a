"""What a board's settings make of a stored rating: its tier, whether it is ranked, and what absence does."""

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.models.ratings import Rating
from matchmaker.rating.models import model_of
from matchmaker.rating.roles import overall
from matchmaker.rating.skill import Skill


class Standings:
    def __init__(self, board: BoardConfig) -> None:
        self.board = board
        self.model = model_of(board)
        self.newcomer = self.model.initial()
        self.counts_absence = bool(board.inactive_after or board.decay or self.model.counts_absence)
        # When these change, the board's sorted sets must be built again.
        self.indexed_by = board.placement_games, board.inactive_after, board.decay, self.counts_absence

    def provisional(self, skill: Skill) -> bool:
        return skill.games < self.board.placement_games

    def inactive(self, skill: Skill, now_ms: int) -> bool:
        limit = self.board.inactive_after
        return limit is not None and absence_ms(skill, now_ms) >= ms(limit)

    def ranked(self, skill: Skill, now_ms: int) -> bool:
        return not (self.provisional(skill) or self.inactive(skill, now_ms))

    def tier(self, skill: Skill) -> str | None:
        tiers = self.board.tiers
        if not tiers or self.provisional(skill):
            return None
        return max(
            [name for name in tiers if tiers[name] <= skill.rating], key=tiers.__getitem__, default=None
        )

    def rested(self, skill: Skill, now_ms: int) -> Skill:
        return self.model.rested(skill, absence_ms(skill, now_ms))

    def as_of(self, skill: Skill, now_ms: int, roles_owe: bool = False) -> Skill:
        """A rating that is right as it stands: absence and decay count on from here.

        With `roles_owe`, decay that is due in a role stays due, since a game in another is no excuse.
        """
        if skill.roles:
            roles = {role: self.as_of(own, now_ms) for role, own in skill.roles.items()}
            for role, own in skill.roles.items() if roles_owe else ():
                roles[role] = roles[role]._replace(decays=min(roles[role].decays, own.decays))
            skill = skill._replace(roles=roles)
        if skill.absent_since_ms is None:
            skill = skill._replace(entered_ms=now_ms)
        decays = self._decays_due(skill, now_ms)
        return skill if decays == skill.decays else skill._replace(decays=decays)

    def decayed(self, skill: Skill, now_ms: int) -> Skill:
        if skill.roles:
            roles = {role: self.decayed(own, now_ms) for role, own in skill.roles.items()}
            return skill if roles == skill.roles else overall(self.model, skill, roles)
        steps, decay = self._decays_due(skill, now_ms) - skill.decays, self.board.decay
        if decay is None or steps <= 0 or skill.rating <= self._floor():
            return skill
        return self.model.moved(skill, max(skill.rating - steps * decay.points, self._floor()))

    def next_review_ms(self, skill: Skill, now_ms: int) -> int | None:
        """When absence will next take the player's rank or some points, if ever."""
        board, waits = self.board, []
        if board.inactive_after and self.ranked(skill, now_ms):
            waits.append(ms(board.inactive_after))
        if board.decay and not skill.roles and skill.rating > self._floor():
            waits.append(ms(board.decay.after) + skill.decays * ms(board.decay.every))
        own = (skill.absent_since_ms or 0) + min(waits) if waits else None
        if not skill.roles:
            return own
        of_roles = [self.next_review_ms(one, now_ms) for one in skill.roles.values()]
        return min(filter(None, [own, *of_roles]), default=None)

    def shown(
        self, player_id: str, skill: Skill, place: tuple[int, int, int] | None, role: str | None = None
    ) -> Rating:
        """`place` counts the ranked players above, below and in all, if this one is among them."""
        rating = Rating(
            player_id=player_id,
            role=role,
            **skill.shown(),
            last_played=None if skill.played_ms is None else skill.played_ms / 1000,
            tier=self.tier(skill),
            provisional=self.provisional(skill),
        )
        if place:
            above, below, total = place
            # The percentile counts those below, and half of those level.
            rating.rank, rating.percentile = above + 1, round(50 * (total - above + below) / max(total, 1), 2)
        else:
            rating.inactive = not rating.provisional and skill.absent_since_ms is not None
        return rating

    def carried(self, skill: Skill, mean: float, keep: float) -> Skill:
        """Last season's rating on this board: nearer the mean, as much less sure, and with no games."""
        fresh = self.newcomer
        mu, sigma, volatility = fresh.mu, fresh.sigma, fresh.volatility
        if skill.sigma and sigma and skill.kind == fresh.kind:
            sigma, volatility = keep * skill.sigma + (1 - keep) * max(sigma, skill.sigma), skill.volatility
        rating = keep * skill.rating + (1 - keep) * mean
        kept = Skill(rating, mu, sigma, 0, skill.xp, volatility, skill.played_ms, skill.entered_ms)
        kept = kept._replace(origin_ms=skill.origin_ms, seed=skill.seed)
        if skill.roles and self.board.by_role:
            roles = {role: self.carried(own, mean, keep) for role, own in skill.roles.items()}
            return overall(self.model, kept, roles)
        return kept if mu is None else self.model.moved(kept, rating)

    def _decays_due(self, skill: Skill, now_ms: int) -> int:
        decay = self.board.decay
        return max((absence_ms(skill, now_ms) - ms(decay.after)) // ms(decay.every) + 1, 0) if decay else 0

    def _floor(self) -> float:
        floor = self.board.decay.floor if self.board.decay else None
        return self.newcomer.rating if floor is None else float(floor)


def absence_ms(skill: Skill, now_ms: int) -> int:
    since = skill.absent_since_ms
    return 0 if since is None else max(now_ms - since, 0)
