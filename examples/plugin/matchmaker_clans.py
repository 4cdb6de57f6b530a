"""`kind = "rivals"`: players of one clan are never opponents."""

from matchmaker.rules import TEXT, AttributeRule, Candidate, Clock, PairRule


class Rivals(AttributeRule, PairRule):
    # The value of the attribute for a player who is in no clan.
    nobody: str = ""

    accepts = TEXT
    compares_teams = True

    def allows(self, a: Candidate, b: Candidate, clock: Clock) -> bool:
        return set(self.of(a)) & set(self.of(b)) <= {self.nobody}

    def reason(self, name: str) -> str:
        return f"in the same {self.attribute}, and {name} keeps them from being opponents"
