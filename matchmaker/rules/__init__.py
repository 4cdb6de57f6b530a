"""What a good match is. A kind of rule is one class of one of these shapes; see `docs/rules.md`."""

from matchmaker.rules.attributes import LIST, NUMBER, TABLE, TEXT, AttributeType
from matchmaker.rules.candidates import Candidate, Member
from matchmaker.rules.protocol import AttributeRule, Clock, Lineup, Rule
from matchmaker.rules.schedule import AtLeast, AtMost
from matchmaker.rules.shapes import (
    CountRule,
    DistinctRule,
    LineupRule,
    PairRule,
    RangeRule,
    SharedRule,
    TicketRule,
)

__all__ = [
    "LIST",
    "NUMBER",
    "TABLE",
    "TEXT",
    "AtLeast",
    "AtMost",
    "AttributeRule",
    "AttributeType",
    "Candidate",
    "Clock",
    "CountRule",
    "DistinctRule",
    "Lineup",
    "LineupRule",
    "Member",
    "PairRule",
    "RangeRule",
    "Rule",
    "SharedRule",
    "TicketRule",
]
