"""A waiting ticket and its players, as rules and the planner see them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, NamedTuple

_NOBODY: frozenset[str] = frozenset()


class PastMatch(NamedTuple):
    """A player's part in a recent match. `at_ms` is when it became ready or, for `rematch`, ended."""

    at_ms: int
    team: str
    off_role: bool
    # The values that `choose` drew at random.
    chosen: Mapping[str, str] = MappingProxyType({})


@dataclass(slots=True)
class Member:
    """A player on a waiting ticket. `mu` and `sigma` are as in a `Skill`."""

    id: str
    rating: int
    mu: float | None = None
    sigma: float | None = None
    roles: tuple[str, ...] = ()
    # Seat fields that matching only passes on: guest, loadout, attributes.
    extras: Mapping[str, Any] | None = None
    # The next two are set only in a queue with named rules. These are the player's attributes, over the
    # ticket's, over the queue's defaults.
    attributes: Mapping[str, Any] | None = None
    rtt: Mapping[str, float] | None = None
    # Under `rating_from`, the attribute that `rating` was rounded from.
    exact_rating: float | None = None
    # The `party_bonus` that `rating` and `mu` include.
    bonus: int = 0
    # By id, newest first. Set only in a queue that remembers matches, and has only that queue's.
    recent: Mapping[str, PastMatch] | None = None
    # In a cast, where its one role stands among the player's wishes. 0 is the first.
    role_place: int = 0

    def is_off_role(self, role: str | None) -> bool:
        return bool(self.role_place or (role and self.roles and role != self.roles[0]))

    @property
    def points(self) -> float:
        return self.rating if self.exact_rating is None else self.exact_rating + self.bonus

    @property
    def was_off_role(self) -> bool:
        return next(iter(self.recent.values())).off_role if self.recent else False

    def __getitem__(self, attribute: str) -> Any:
        return self.attributes[attribute]  # type: ignore[index]


@dataclass(slots=True, eq=False)
class Candidate:
    """A waiting ticket. `rating` is its score in the pool: a party's mean or maximum, or a percentile."""

    id: str
    seq: int
    created_ms: int
    # Whole, except under `rating_from`.
    rating: float
    members: tuple[Member, ...]
    # The party's worst ping to each region that all of it measured; None if nobody measured any.
    rtt: Mapping[str, float] | None = None
    region: str | None = None
    sides: tuple[str, ...] = ()
    max_gap: int | None = None
    allow_bots: bool = False
    blocked: frozenset[str] = _NOBODY
    # The values of each of the queue's `overlap` attributes, in the queue's order.
    overlap: tuple[tuple[str, ...], ...] = ()
    # Until then a quitter meets no ticket with a lower `seq`.
    penalty_until_ms: int = 0
    # The back-off after a failed placement.
    not_before_ms: int = 0
    # The only match in which it takes seats.
    join: str | None = None
    # With `no_fill`, the seats of its team that it keeps empty.
    vacancies: int = 0
    # Where ratings depend on roles: the same ticket under each choice of roles, the best liked first. The
    # planner seats one of them in its place.
    casts: tuple["Candidate", ...] = ()

    @property
    def seats(self) -> tuple[Member, ...]:
        """Its players, and for each vacancy one of their mean rating. Teams are filled and split by these."""
        if not self.vacancies:
            return self.members
        mean = sum([member.points for member in self.members]) / len(self.members)
        return (*self.members, *[Member("", round(mean), exact_rating=mean)] * self.vacancies)

    @property
    def points(self) -> float:
        """Of all its seats together."""
        members = self.seats if self.vacancies else self.members
        return members[0].points if len(members) == 1 else sum([member.points for member in members])

    def share_recent(self) -> None:
        """Gives its casts the recent matches that its members have been given."""
        for cast in self.casts:
            for member, own in zip(cast.members, self.members):
                member.recent = own.recent

    def but(self, **changes: Any) -> "Candidate":
        """A copy, whose casts have the same changes."""
        return replace(self, **changes, casts=tuple([replace(cast, **changes) for cast in self.casts]))
