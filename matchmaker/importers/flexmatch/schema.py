"""The shape of a rule set, with the leniencies that real files need."""

from contextlib import suppress
from typing import Annotated, Any, Literal, Self

import json5
from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator, model_validator
from pydantic.alias_generators import to_camel

from matchmaker.errors import shorten
from matchmaker.models.fields import MAX_MATCH_SIZE, MAX_SECONDS, Id, Input

_LARGEST = 10**12


def number(given: object) -> float:
    """A number, which may be quoted. A whole one is an `int`, so that it prints as it was written."""
    try:
        if isinstance(given, bool) or not isinstance(given, int | float | str):
            raise ValueError
        value = float(given)
    except (ValueError, OverflowError):
        raise ValueError(f"must be a number, not {shorten(given)}") from None
    if not abs(value) <= _LARGEST:
        raise ValueError(f"must be between -10^12 and 10^12, not {shorten(given)}")
    return int(value) if value.is_integer() else value


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


def _unquoted(given: object) -> object:
    """A list or a map may be written inside a string. Taken for one text, it would match nobody's."""
    if isinstance(given, str) and given.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json5.loads(given)
    return given


def _sole(given: object) -> object:
    return given[0] if isinstance(given, list) and len(given) == 1 else given


_Number = Annotated[int | float, BeforeValidator(number)]
_Limit = Annotated[int | float, Field(ge=0), BeforeValidator(number)]
_Count = Annotated[int, Field(ge=0), BeforeValidator(number)]
_Size = Annotated[int, Field(ge=1, le=MAX_MATCH_SIZE), BeforeValidator(number)]
_Texts = Annotated[list[str], BeforeValidator(_listed)]
_Aggregation = Literal["avg", "min", "max"]
AttributeType = Literal["string", "number", "string_list", "string_number_map"]


class _Part(Input):
    model_config = ConfigDict(alias_generator=to_camel)

    description: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, given: object) -> object:
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


class Attribute(_Part):
    name: Id
    type: AttributeType
    default: Any = None

    @field_validator("default")
    @classmethod
    def _of_its_type(cls, given: Any, info: ValidationInfo) -> Any:
        # To FlexMatch that is no default, so every player must bring the attribute.
        if given == "":
            return None
        if info.data.get("type") in ("string_list", "string_number_map"):
            given = _unquoted(given)
        match info.data.get("type"), given:
            case (None, _) | (_, None) | ("string", str()):
                return given
            case "number", _:
                return number(given)
            case "string_list", str():
                return [given]
            case "string_list", list() if all(isinstance(item, str) for item in given):
                return given
            case "string_number_map", dict():
                return {key: number(value) for key, value in given.items()}
        raise ValueError(f"{shorten(given)} is not a {info.data['type']}")


class Algorithm(_Part):
    strategy: Literal["exhaustiveSearch", "balanced"] = "exhaustiveSearch"
    batching_preference: Literal["random", "sorted", "largestPopulation", "fastestRegion"] | None = None
    sort_by_attributes: _Texts = Field(default_factory=list)
    balanced_attribute: str | None = None
    expansion_age_selection: Literal["newest", "oldest"] = "newest"
    backfill_priority: Literal["normal", "low", "high"] = "normal"

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.strategy == "balanced" and self.balanced_attribute is None:
            raise ValueError("the balanced strategy needs a balancedAttribute")
        if self.batching_preference == "sorted" and not self.sort_by_attributes:
            raise ValueError("sorted batching needs sortByAttributes")
        return self


class Team(_Part):
    name: Id
    min_players: _Count
    max_players: _Size
    quantity: _Size = 1

    @property
    def names(self) -> list[str]:
        return [self.name] if self.quantity == 1 else [f"{self.name}_{n + 1}" for n in range(self.quantity)]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_players > self.max_players:
            raise ValueError(f"minPlayers is {self.min_players}, above maxPlayers of {self.max_players}")
        return self


class _Rule(_Part):
    name: Id


class _Measuring(_Rule):
    measurements: Annotated[_Texts, Field(min_length=1)]
    # Like `measurements`, one value may stand in a list.
    reference_value: Annotated[Any, BeforeValidator(_sole)] = None


class Comparison(_Measuring):
    type: Literal["comparison"]
    operation: Literal["<", "<=", "=", "!=", ">", ">="]
    party_aggregation: _Aggregation = "avg"


class Distance(_Measuring):
    type: Literal["distance"]
    min_distance: _Limit | None = None
    max_distance: _Limit | None = None
    party_aggregation: _Aggregation = "avg"


class Collection(_Measuring):
    type: Literal["collection"]
    operation: Literal["intersection", "contains", "reference_intersection_count"]
    min_count: _Count | None = None
    max_count: _Count | None = None
    party_aggregation: Literal["union", "intersection"] = "union"

    @field_validator("reference_value")
    @classmethod
    def _perhaps_a_list(cls, given: object) -> object:
        return _sole(_unquoted(given))


class BatchDistance(_Rule):
    type: Literal["batchDistance"]
    batch_attribute: str
    max_distance: _Limit | None = None
    party_aggregation: _Aggregation = "avg"


class Latency(_Rule):
    type: Literal["latency"]
    max_latency: _Limit | None = None
    max_distance: _Limit | None = None
    distance_reference: Literal["min", "avg"] | None = None
    party_aggregation: _Aggregation = "avg"


class Sort(_Rule):
    type: Literal["absoluteSort", "distanceSort"]
    sort_attribute: str
    sort_direction: Literal["ascending", "descending"]
    map_key: Literal["minValue", "maxValue"] | None = None
    party_aggregation: _Aggregation = "avg"


class Compound(_Rule):
    type: Literal["compound"]
    statement: str


Rule = Comparison | Distance | Collection | BatchDistance | Latency | Sort | Compound


class Step(_Part):
    wait_time_seconds: Annotated[int | float, Field(ge=0, le=MAX_SECONDS // 2), BeforeValidator(number)]
    value: _Number


class Expansion(_Part):
    target: str
    steps: Annotated[list[Step], Field(min_length=1)]


class RuleSet(_Part):
    name: str | None = None
    rule_language_version: Annotated[Literal["1.0"], BeforeValidator(str)]
    player_attributes: list[Attribute] = Field(default_factory=list)
    algorithm: Algorithm = Algorithm()
    teams: Annotated[list[Team], Field(min_length=1)]
    rules: list[Annotated[Rule, Field(discriminator="type")]] = Field(default_factory=list)
    expansions: list[Expansion] = Field(default_factory=list)

    @property
    def team_names(self) -> list[str]:
        return [name for team in self.teams for name in team.names]

    def teams_called(self, name: str) -> list[str]:
        """The teams that a name in brackets stands for: one, all of a `quantity`, or with `*` all."""
        if name == "*":
            return self.team_names
        if name in self.team_names:
            return [name]
        for team in self.teams:
            if team.name == name:
                return team.names
        raise ValueError(f"there is no team {shorten(name)}; choose from {', '.join(self.team_names)}")

    def type_of(self, attribute: str) -> AttributeType:
        for declared in self.player_attributes:
            if declared.name == attribute:
                return declared.type
        raise ValueError(f"the attribute {shorten(attribute)} is not declared in playerAttributes")

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if (size := sum(team.max_players * team.quantity for team in self.teams)) > MAX_MATCH_SIZE:
            raise ValueError(f"teams: a match has at most {MAX_MATCH_SIZE} players, not {size}")
        for part, names in {
            "playerAttributes": [attribute.name for attribute in self.player_attributes],
            "teams": self.team_names,
            "rules": [rule.name for rule in self.rules],
        }.items():
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"{part}: two are named {shorten(repeated[0])}; rename one")
        return self
