"""The teams, their sizes, and what follows from those for the rules."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from matchmaker.importers.flexmatch.expansions import Expansions, Limit
from matchmaker.importers.flexmatch.schema import RuleSet
from matchmaker.importers.flexmatch.source import place


@dataclass(frozen=True)
class TeamSize:
    name: str
    fewest: Limit
    most: Limit

    @property
    def size(self) -> int:
        return int(max(self.most.steps.values()))

    @property
    def always_full(self) -> bool:
        return self.fewest.last == self.size

    def setting(self) -> dict[str, Any]:
        return {"name": self.name, "size": self.size} | (
            {} if self.always_full else {"min_size": self.fewest.setting()}
        )

    @property
    def shrinks(self) -> bool:
        return self.most.last < self.size

    def cap(self) -> dict[str, Any]:
        """The rule for an expanding `maxPlayers`, since a team's own size is fixed.

        A rule may only relax, so for a team that `shrinks` this is the rule that must not hold.
        """
        measure, operator = {"teams": [self.name], "take": "count"}, ">" if self.shrinks else "<="
        return {"kind": "compare", "measure": measure, "operator": operator, "to": self.most.setting()}


def team_sizes(rule_set: RuleSet, expansions: Expansions, notes: list[str]) -> list[TeamSize]:
    sizes = []
    for team in rule_set.teams:
        for name in team.names:
            fewest = expansions.limit(name, "minPlayers", team.min_players, notes, -1)
            most = expansions.limit(name, "maxPlayers", team.max_players, [], 0)
            assert most
            falls = all(later <= earlier for earlier, later in pairwise(most.steps.values()))
            most = expansions.limit(name, "maxPlayers", team.max_players, notes, 0 if falls else 1)
            assert fewest
            assert most
            with place(f"teams[{team.name}]"):
                if fewest.steps[0] > max(most.steps.values()) or fewest.last > most.last or not most.last:
                    raise ValueError("its expansions take minPlayers above maxPlayers, or maxPlayers to 0")
            sizes.append(TeamSize(name, fewest, most))
    return sizes
