"""What every rule has: its settings, its check, its cost, and its sentence for `explain`."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from matchmaker.models.fields import MAX_RATING, MAX_SECONDS, Id, Input
from matchmaker.rules.attributes import ANY, AttributeType
from matchmaker.rules.candidates import Candidate, Member
from matchmaker.rules.parties import POOLS, Party, pooled
from matchmaker.rules.schedule import Schedule
from matchmaker.rules.wording import listed, values_in_words

MAX_RULES = 64
WidenBy = Literal["oldest", "newest", "mean"]
# Means and differences are floats, and one that is exactly at its limit must pass.
TOLERANCE = 1e-9


class Clock(NamedTuple):
    """The match's wait, by the rule's `widen_by`, and the time."""

    waited_ms: int
    now_ms: int


@dataclass(slots=True)
class Lineup:
    """The tickets of each team, empty teams included, and the teams' names. Bots are not in it."""

    teams: Sequence[Sequence[Candidate]]
    names: Sequence[str]

    @property
    def tickets(self) -> list[Candidate]:
        return [ticket for team in self.teams for ticket in team]

    @property
    def players(self) -> list[Member]:
        return [member for team in self.teams for ticket in team for member in ticket.members]

    def team(self, name: str) -> Sequence[Candidate]:
        return self.teams[self.names.index(name)]


class Rule(Input):
    """The fields are the rule's keys in the configuration. Subclass a shape, not this.

    The engine applies `scope`, `team`, `until`, `weight` and `widen_by`, so a rule never reads them: under
    `scope = "team"` it is shown one team at a time. A rule may only relax as the wait grows.
    """

    kind: str = Field(description="Which kind of rule it is.")
    scope: Literal["match", "team"] = Field(
        default="match", description="Whether it binds the whole match, or each team by itself."
    )
    team: Id | None = Field(default=None, description="Binds only this named team.")
    until: Annotated[float, Field(strict=True, gt=0, le=MAX_SECONDS)] | None = Field(
        default=None, description="Lifted once the match's wait reaches this many seconds."
    )
    weight: Annotated[float, Field(strict=True, ge=0, le=MAX_RATING)] | None = Field(
        default=None,
        description="Makes it a preference: breaking it costs as much as this many points of rating spread.",
    )
    widen_by: WidenBy | None = Field(
        default=None, description="Whose wait sets its bounds, in place of the queue's choice."
    )

    # It compares teams, so it makes no sense within one.
    compares_teams: ClassVar[bool] = False
    # It looks at nothing but the attributes in `reads` and the parties' sizes. The search then tries only
    # one of several tickets that are alike in those.
    attributes_only: ClassVar[bool] = False
    # In a backfill, it binds only the newcomers.
    ignores_seated: ClassVar[bool] = False

    def reads(self) -> Mapping[str, AttributeType]:
        """The attributes that every player must have. They are checked at submit."""
        return {}

    @abstractmethod
    def holds(self, lineup: Lineup, clock: Clock) -> bool: ...

    def cost(self, lineup: Lineup, clock: Clock) -> float:
        """How many times `weight` the lineup costs."""
        return 0 if self.holds(lineup, clock) else 1

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        """0 if the rule holds, else how far it is from holding. It steers swaps between large teams."""
        return 0 if self.holds(lineup, clock) else 1

    def implied(self) -> Sequence["Rule"]:
        """Rules of narrower shapes that hold whenever this one does. They only let the search skip more."""
        return ()

    def reason(self, name: str) -> str:
        """Completes "3 are …" in `explain`, of the tickets that the rule keeps from the one explained."""
        return f"kept apart from you by {name}"

    def refusal(self, name: str, ticket: Candidate, clock: Clock) -> str:
        """The sentence in `explain` for a ticket that breaks the rule by itself."""
        return f"You do not meet the rule {name}, whoever you play with."

    def figures(self, ticket: Candidate, other: Candidate | None, clock: Clock) -> str | None:
        """A sentence with the ticket's own figures. `other` is the nearest that the rule keeps away."""
        own = [
            f"{name} is {listed(values_in_words(member[name] for member in ticket.members))}"
            for name in self.reads()
        ]
        return f"Your {'; your '.join(own)}." if own else None

    def changes_at(self, ticket: Candidate, now_ms: int) -> int | None:
        """The next time at which the rule sees this ticket differently, apart from its schedules' steps."""
        return None

    def remembers_ms(self) -> int:
        """For how long after a match its players must have it in `Member.recent`."""
        return 0

    def examples(self) -> Mapping[str, Sequence[Any]]:
        """By attribute, values that matter to this rule, for the simulator's players."""
        return {}

    def teams_named(self) -> Sequence[str]:
        """The teams that its settings name, which the queue must have."""
        return [self.team] if self.team else []

    def overrides(self, base: type, method: str) -> bool:
        return getattr(type(self), method) is not getattr(base, method)

    def schedules(self) -> dict[str, Schedule]:
        return {key: value for key, value in self if isinstance(value, Schedule)}

    @model_validator(mode="after")
    def _scope_makes_sense(self) -> Self:
        if self.compares_teams and (self.scope == "team" or self.team):
            raise ValueError(f'{self.kind} compares teams, so it takes neither scope = "team" nor team')
        return self


class AttributeRule(Rule):
    """A rule about one attribute. Name it before the shape: `class Spread(AttributeRule, RangeRule)`."""

    attribute: Id
    party: Party = "each"

    accepts: ClassVar[AttributeType] = ANY
    attributes_only = True

    def reads(self) -> Mapping[str, AttributeType]:
        return {self.attribute: self.accepted() & POOLS[self.party]}

    def accepted(self) -> AttributeType:
        """Override this where the type depends on the rule's settings."""
        return self.accepts

    def of(self, ticket: Candidate) -> list[Any]:
        """The value of each of the ticket's players: their own, or the one that `party` makes of them all."""
        if len(ticket.members) == 1:
            return [ticket.members[0][self.attribute]]
        return pooled([member[self.attribute] for member in ticket.members], self.party)

    @model_validator(mode="after")
    def _party_fits(self) -> Self:
        if not self.reads().get(self.attribute, ANY):
            raise ValueError(f"party: {self.party} pools {POOLS[self.party]}, which this rule does not take")
        return self
