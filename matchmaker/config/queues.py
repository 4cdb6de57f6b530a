"""A queue's rules, and the contradictions that are refused."""

import math
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, StrictBool, Tag, ValidationInfo, field_validator, model_validator

from matchmaker.config.durations import Delay, Lifetime, Span
from matchmaker.config.fairness import (
    FOR_A_CHOICE,
    FOR_A_SPLIT,
    ODDS_ONLY,
    SESSION_MS,
    FairWeights,
    PartyBonus,
    Weights,
)
from matchmaker.config.named_rules import check_named_rules
from matchmaker.config.penalties import PenaltyConfig
from matchmaker.config.targets import TargetWait
from matchmaker.errors import shorten
from matchmaker.models.attributes import Attribute
from matchmaker.models.fields import (
    MAX_ATTRIBUTES,
    MAX_MATCH_SIZE,
    MAX_RATING,
    MAX_REGIONS,
    Id,
    Input,
    Items,
    Name,
    Table,
)
from matchmaker.rules.protocol import MAX_RULES, WidenBy
from matchmaker.rules.registry import AnyRule
from matchmaker.rules.schedule import CountAtLeast, Schedule, only_falls, only_rises

# Seating keeps a count for every set of a team's roles.
MAX_ROLES = 12
MAX_EDGE = 10_000

_Size = Annotated[int, Field(strict=True, ge=1, le=MAX_MATCH_SIZE)]
_Edge = Annotated[float, Field(strict=True, ge=-MAX_EDGE, le=MAX_EDGE)]
_Roles = Annotated[Table[Id, _Size], Field(max_length=MAX_ROLES)]

# Waiting tickets were checked and filed under these keys, so they cannot change under them.
STRUCTURE = (
    "teams",
    "team_size",
    "roles",
    "split_by",
    "overlap",
    "rating",
    "match_by",
    "party_rating",
    "max_party_size",
    "rating_from",
)


class TeamConfig(Input):
    """A named team. Without `roles` it has the queue's."""

    name: Id = Field(description="The team's name.")
    size: _Size = Field(description="Its players when full.")
    min_size: CountAtLeast | None = Field(
        default=None, description="The fewest that it may start with; may be a schedule that goes down."
    )
    roles: _Roles = Field(
        default_factory=dict, description="Its own seats for each role, in place of the queue's."
    )

    @property
    def seats(self) -> list[str | None]:
        """The role of each."""
        return [*Counter(self.roles).elements()] or [None] * self.size


class BotConfig(Input):
    """The profile of a bot rated 1500. A stronger bot is quicker and errs less."""

    reaction_ms: Annotated[int, Field(strict=True, ge=0, le=60_000)] = Field(
        default=250, description="How long a bot should take to react, in milliseconds."
    )
    mistake_rate: Annotated[float, Field(strict=True, ge=0, le=1)] = Field(
        default=0.1, description="The share of a bot's actions that should be mistakes, from 0 to 1."
    )


_Teams = Annotated[
    Annotated[_Size, Tag("count")] | Annotated[Items[TeamConfig], Field(min_length=1), Tag("list")],
    Discriminator(lambda teams: "list" if isinstance(teams, list | tuple) else "count"),
]


class QueueConfig(Input):
    teams: _Teams = Field(default=2, description="How many teams, or a list of named ones.")
    team_size: _Size = Field(default=1, description="Players on each unnamed team.")
    roles: _Roles = Field(
        default_factory=dict, description="Seats on a team for each role. They add up to its size."
    )
    fill: Literal["even", "pack"] = Field(
        default="even", description="How too few players are spread: evenly, or one full team after another."
    )
    max_party_size: _Size | None = Field(default=None, description="Larger parties are refused.")
    party_rating: Literal["mean", "max"] = Field(
        default="mean", description="Whether a party is matched by its members' mean rating, or the highest."
    )
    party_bonus: PartyBonus = Field(
        default_factory=dict,
        description="Points added to each member for matching and odds, from each party size up.",
    )
    max_party_spread: Annotated[float, Field(strict=True, ge=0, le=2 * MAX_RATING)] | None = Field(
        default=None, description="A party whose ratings span more is refused."
    )
    team_split: Literal["closest", "fair"] | None = Field(
        default=None,
        description="`closest` evens the odds. `fair` also weighs roles, counterparts, parties"
        " and newcomers, and is the default with roles or a `target_wait`.",
    )
    fair_weights: FairWeights = Field(
        default=FairWeights(),
        description="What each fault costs a `fair` split, and the choice under `target_wait`.",
    )
    sides: Literal["strongest", "random", "alternate"] = Field(
        default="strongest",
        description="Which team is first: the strongest, a random one, or so as to even out"
        " each player's sides.",
    )
    regions: Items[Id] = Field(
        default_factory=list,
        max_length=MAX_REGIONS,
        description="Where it has servers. Its every match is in one of them: the first, if nobody minds.",
    )
    region_by: Literal["worst", "mean"] = Field(
        default="worst", description="The match's region has the lowest worst ping, or the lowest mean."
    )

    rating: Name | None = Field(
        default=None,
        description="The board that rates this queue. Without one, tickets bring their own ratings.",
    )
    rating_from: Id | Literal[False] | None = Field(
        default=None, description="The attribute that is the rating; false for no ratings at all."
    )
    match_by: Literal["rating", "percentile"] = Field(
        default="rating", description="Match by rating, or by percentile on the board."
    )
    player_worth: Annotated[_Edge, Field(ge=0)] = Field(
        default=50, description="Rating points that one more player adds to a team's odds."
    )
    advantage: Table[Id, _Edge] = Field(
        default_factory=dict, description="Rating points that each named side adds to its odds."
    )
    tie_break: Literal["earliest", "lowest_rating"] = Field(
        default="earliest", description="Which of two equally close partners is taken."
    )
    widen_by: WidenBy = Field(default="oldest", description="Whose wait sets the match's limits.")
    window: Schedule | None = Field(
        default=None,
        description="The most between the highest and lowest ticket rating: a number, or {"
        " seconds waited = value }.",
    )
    target_wait: TargetWait | None = Field(
        None, description="Makes the best matches that this wait allows, in place of the first legal ones."
    )
    max_rtt: Schedule | None = Field(
        default=None, description="The most ping to the match's region, in milliseconds; may be a schedule."
    )
    max_imbalance: Schedule | None = Field(
        default=None, description="Half the gap in win probability: 0.1 allows 60 to 40. May be a schedule."
    )
    max_team_gap: Schedule | None = Field(
        default=None, description="The most between teams' mean ratings; may be a schedule."
    )
    min_players: Schedule | None = Field(
        default=None,
        description="The fewest players that a match may start with; may be a schedule that goes down.",
    )
    max_size_gap: Schedule | None = Field(
        default=None, description="How far team sizes may differ in a short-handed match."
    )
    split_by: Items[Id] = Field(
        default_factory=list,
        max_length=MAX_ATTRIBUTES,
        description="Ticket attributes that must be equal. Each combination is a pool of its own.",
    )
    overlap: Items[Id] = Field(
        default_factory=list,
        max_length=MAX_ATTRIBUTES,
        description="Ticket attributes that must have a value in common.",
    )
    choose: Table[Id, Literal["first", "vote", "random"]] = Field(
        default_factory=dict,
        description="By `overlap` attribute, which shared value a match gets: the one that its first ticket"
        " lists first, the best by everyone's order, or a random one that its players have not had lately.",
    )
    gather: Delay = Field(
        default=0,
        description="Seconds before a ticket is matched, which gives closer matches in a busy queue.",
    )
    rules: Table[Id, AnyRule] = Field(
        default_factory=dict, max_length=MAX_RULES, description="Further rules, under names of your own."
    )
    defaults: Table[Id, Attribute] = Field(
        default_factory=dict,
        max_length=MAX_ATTRIBUTES,
        description="Attributes for players and tickets that leave them out.",
    )

    ticket_ttl: Lifetime = Field(
        default=600, description="Seconds after which a waiting ticket expires; inf for never."
    )
    heartbeat_ttl: Lifetime = Field(
        default=None, description="Seconds after its last heartbeat that a ticket expires."
    )
    joins_per_minute: Annotated[int, Field(strict=True, ge=1, le=1_000)] | None = Field(
        default=None, description="The most tickets for one player in a minute."
    )
    while_playing: Literal["allow", "refuse"] | None = Field(
        default=None,
        description="Among the queues that `refuse`, a player has one live match at a time."
        " That is the default in a queue with a `rating`.",
    )
    reveal: Items[Literal["ratings"]] = Field(
        default_factory=list,
        description="With `ratings`, players' tokens see ratings and odds once the match is ready.",
    )
    loadouts: Items[Id] = Field(default_factory=list, description="The loadouts that a player may name.")

    bots_after: Delay | None = Field(
        default=None, description="Seconds after which bots fill empty seats, for tickets that allow it."
    )
    bot_profile: BotConfig = Field(default=BotConfig(), description="How a bot rated 1500 plays.")
    accept_within: Span | None = Field(
        default=None, description="A ready-check: seconds in which every player must accept."
    )
    backfill: StrictBool = Field(
        default=False, description="Whether waiting tickets fill the open seats of live matches."
    )
    quit_penalty: Delay = Field(
        default=0,
        description="Seconds after leaving a match in which a player meets no ticket that was"
        " already waiting.",
    )
    penalties: PenaltyConfig | None = Field(
        default=None,
        description="In place of the realm's, counted and served here alone. An empty table is none.",
    )
    reconnect_grace: Delay = Field(
        default=30, description="Seconds that a disconnected player's seat is held."
    )
    match_ttl: Span = Field(
        default=7_200, description="Seconds without a call from its game server after which a match is void."
    )

    @property
    def layout(self) -> list[TeamConfig]:
        """Every team, with its name, size and roles filled in."""
        if isinstance(self.teams, list):
            return [team.model_copy(update={"roles": team.roles or self.roles}) for team in self.teams]
        return [
            TeamConfig(name=name, size=self.team_size, roles=self.roles) for name in team_names(self.teams)
        ]

    @property
    def match_size(self) -> int:
        if isinstance(self.teams, list):
            return sum(team.size for team in self.teams)
        return self.teams * self.team_size

    @property
    def has_roles(self) -> bool:
        return bool(self.roles) or (isinstance(self.teams, list) and any(team.roles for team in self.teams))

    @property
    def splits_fairly(self) -> bool:
        if self.team_split is None:
            return self.has_roles or self.target_wait is not None
        return self.team_split == "fair"

    @property
    def weights(self) -> Weights:
        usual = FOR_A_CHOICE if self.target_wait else FOR_A_SPLIT
        if not self.splits_fairly:
            usual = ODDS_ONLY._replace(odds=usual.odds)
        return usual._replace(**self.fair_weights.given())

    @property
    def drawn(self) -> list[str]:
        """The attributes that are chosen at random."""
        return [name for name, how in self.choose.items() if how == "random"]

    @property
    def refuses_playing(self) -> bool:
        return self.rating is not None if self.while_playing is None else self.while_playing == "refuse"

    @property
    def remembers_ms(self) -> int:
        """For how long a match bears on its players' next ones; 0 if it never does."""
        spares = self.splits_fairly and self.has_roles
        own = SESSION_MS if spares or self.sides == "alternate" or self.drawn else 0
        return max([own, *[rule.remembers_ms() for rule in self.rules.values()]])

    def bonus_for(self, party_size: int) -> int:
        sizes = [size for size in self.party_bonus if size <= party_size]
        return self.party_bonus[max(sizes)] if sizes else 0

    def in_force(self) -> Self:
        """With its `window` as the hard limit that `target_wait.max_scale` makes of it."""
        if not (self.window and self.target_wait and self.target_wait.max_scale):
            return self
        return self.model_copy(update={"window": self.window.scaled(self.target_wait.max_scale)})

    def structure(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in STRUCTURE}

    @field_validator("window", "max_rtt", "max_imbalance", "max_team_gap", "max_size_gap", "min_players")
    @classmethod
    def _only_relaxes(cls, schedule: Schedule | None, info: ValidationInfo) -> Schedule | None:
        return schedule and (only_falls if info.field_name == "min_players" else only_rises)(schedule)

    @field_validator("rating_from", mode="before")
    @classmethod
    def _names_an_attribute(cls, given: object) -> object:
        if not (given is None or given is False or (isinstance(given, str) and given)):
            raise ValueError(
                f'is the name of an attribute, such as "skill", or false, not {shorten(given)};'
                " leave it out to use the players' own ratings"
            )
        return given

    @field_validator("split_by", "overlap", "loadouts", "regions")
    @classmethod
    def _no_repeats(cls, names: list[str]) -> list[str]:
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"names {repeated[0]!r} twice; list it once")
        return names

    @model_validator(mode="after")
    def _teams_add_up(self) -> Self:
        if self.match_size > MAX_MATCH_SIZE:
            raise ValueError(f"teams: a match has at most {MAX_MATCH_SIZE} players, not {self.match_size}")
        if isinstance(self.teams, list) and self.team_size != 1:
            raise ValueError("team_size: named teams have a size each, so leave it out")
        layout = self.layout
        if len({team.name for team in layout}) < len(layout):
            raise ValueError("teams: two teams have the same name")
        named = [team.name for team in layout] if isinstance(self.teams, list) else []
        if unknown := [name for name in self.advantage if name not in named]:
            raise ValueError(f"advantage: {unknown[0]!r} is not one of the named teams; list it in teams")
        for team in layout:
            if team.roles and sum(team.roles.values()) != team.size:
                which = f"team {team.name!r}" if isinstance(self.teams, list) else "the team"
                raise ValueError(f"roles: add up to {sum(team.roles.values())}, but {which} has {team.size}")
        for team in layout:
            if team.min_size and team.min_size.values[0] > team.size:
                raise ValueError(f"teams: the min_size of {team.name!r} is above its size, {team.size}")
        if self.max_party_size and self.max_party_size > max(team.size for team in layout):
            raise ValueError("max_party_size: is larger than any team")
        return self

    @model_validator(mode="after")
    def _rules_agree(self) -> Self:
        if self.min_players and not all(
            isinstance(count, int) and 1 <= count <= self.match_size for count in self.min_players.values
        ):
            raise ValueError(f"min_players: must be whole numbers from 1 to the match's {self.match_size}")
        if self.max_size_gap and any(gap != math.inf and gap % 1 for gap in self.max_size_gap.values):
            raise ValueError("max_size_gap: counts players, so it must be whole numbers or inf")
        if self.max_imbalance and any(1 < share < math.inf for share in self.max_imbalance.values):
            raise ValueError("max_imbalance: is a probability, not a percentage; 0.1 allows odds of 60 to 40")
        if (self.max_party_spread or 0) % 1 and not self.rating_from:
            raise ValueError("max_party_spread: must be a whole number, as ratings are without rating_from")
        if unshared := [name for name in self.choose if name not in self.overlap]:
            raise ValueError(f"choose: {unshared[0]!r} is not in overlap; list it there")
        if both := set(self.split_by) & set(self.overlap):
            raise ValueError(f"overlap: {min(both)!r} is in split_by too; choose one")
        if self.fair_weights.of_the_split().given() and not self.splits_fairly:
            raise ValueError('fair_weights: have no effect without team_split = "fair"; set that too')
        if self.fair_weights != self.fair_weights.of_the_split() and not self.target_wait:
            raise ValueError("fair_weights: spread and ping have no effect without target_wait; set that too")
        if self.target_wait and self.target_wait.p90 >= (self.ticket_ttl or math.inf):
            raise ValueError(f"target_wait: p90 is never reached, since ticket_ttl is {self.ticket_ttl:g} s")
        if self.match_by == "percentile" and self.rating is None:
            raise ValueError("match_by: percentiles need a board; set rating")
        for key in ("gather", "bots_after"):
            if self.ticket_ttl is not None and (getattr(self, key) or 0) >= self.ticket_ttl:
                raise ValueError(f"{key}: is never reached, since ticket_ttl is {self.ticket_ttl:g} s")
        check_named_rules(self)
        return self


def team_names(count: int) -> list[str]:
    """The names of unnamed teams, strongest first."""
    if count <= 2:
        return ["group"] if count == 1 else ["blue", "orange"]
    return [f"team-{number}" for number in range(1, count + 1)]
