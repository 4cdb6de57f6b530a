"""Keeps a plug-in that raises for one ticket from stopping the others' matches.

A question that raises is answered with a refusal. If one ticket is to blame, it is held out of every match.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

from pydantic import ConfigDict

from matchmaker.errors import shorten
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock, Lineup, Rule
from matchmaker.rules.shapes import TicketRule

_REMEMBERED = 10_000
# By method, what stands in for an answer. These are about one ticket, which is then held whatever they say.
_ABOUT_ONE: dict[str, Any] = {
    "admits": False,
    "span": (0, 0),
    "values": None,
    "claims": (),
    "count": 0,
    "concerns": True,
    "reach": float("inf"),
    "changes_at": None,
}
_ABOUT_SEVERAL: dict[str, Any] = {
    "allows": False,
    "holds": False,
    "excess": 1,
    "cost": 1,
    "shared": frozenset(),
    "may_hold": True,
    "last_player": None,
    "party_gap": None,
    "distance": 0,
}
# These only word an explanation.
_WORDING: dict[str, Any] = {"figures": None, "refusal": "You do not meet one of the queue's rules."}


def is_plug_in(rule: Rule) -> bool:
    return not _is_ours(type(rule))


def has_raised_for(rule: Rule, ticket: Candidate) -> bool:
    guard: Guard | None = getattr(type(rule), "__guard__", None)
    return guard is not None and any((ticket.id, ticket.seq) in notes for notes in (guard.held, guard.met))


class Guard:
    """For one plug-in rule of one queue. `rule` is the same rule, but never raises for a ticket."""

    def __init__(self, name: str, rule: Rule) -> None:
        self.name = name
        # By ticket id and `seq`: the error of those that are held, and of those that only met one.
        self.held: dict[tuple[str, int], str] = {}
        self.met: dict[tuple[str, int], str] = {}
        # How many tickets it has come to hold only after a question about several.
        self.late_holds = 0
        self._bare, kind = rule, type(rule)
        answers = _ABOUT_ONE | _ABOUT_SEVERAL | _WORDING
        own = {
            key: method for key in answers if (method := getattr(kind, key, None)) and not _is_ours(method)
        }
        guarded = {key: self._guarded(key, method, answers[key]) for key, method in own.items()}
        self.rule = rule.model_copy()
        subclass = type(kind.__name__, (kind,), {"__module__": kind.__module__, "__guard__": self, **guarded})
        object.__setattr__(self.rule, "__class__", subclass)
        self._about_one = [key for key in own if key in _ABOUT_ONE]

    def admits(self, ticket: Candidate, clock: Clock) -> bool:
        """Asks every question that is about the ticket alone."""
        for key in self._about_one:
            more = (clock.now_ms,) if key in ("concerns", "changes_at") else (clock,)
            getattr(self.rule, key)(ticket, *(() if key in ("span", "claims", "reach") else more))
        return (ticket.id, ticket.seq) not in self.held

    def _guarded(self, key: str, method: Callable[..., Any], answer: Any) -> Callable[..., Any]:
        @wraps(method)
        def guarded(rule: Rule, *arguments: Any) -> Any:
            try:
                return method(rule, *arguments)
            except Exception as error:
                if key in _ABOUT_ONE:
                    self._note(self.held, arguments[:1], error)
                elif key in _ABOUT_SEVERAL:
                    self._blame(method, arguments, error)
                return answer

        return guarded

    def _blame(self, method: Callable[..., Any], arguments: Sequence[Any], error: Exception) -> None:
        """Asks the same about copies of each ticket. It is to blame if that raises, but not for everyone."""
        tickets = list(dict.fromkeys([ticket for each in arguments for ticket in _tickets_in(each)]))
        if any((ticket.id, ticket.seq) in self.held for ticket in tickets):
            return

        def raises(ticket: Candidate) -> bool:
            try:
                method(self._bare, *[_with_only(ticket, each) for each in arguments])
            except Exception:
                return True
            return False

        culprits = list(filter(raises, tickets))
        if 0 < len(culprits) < len(tickets):
            self.late_holds += len(culprits)
            self._note(self.held, culprits, error)
        else:
            self._note(self.met, tickets, error)

    def _note(
        self, notes: dict[tuple[str, int], str], tickets: Iterable[Candidate], error: Exception
    ) -> None:
        new = [ticket for ticket in tickets if (ticket.id, ticket.seq) not in notes]
        for ticket in new:
            notes[ticket.id, ticket.seq] = f"{type(error).__name__}: {shorten(str(error))}"
        for key in list(notes)[: _REMEMBERED // 2] if len(notes) > _REMEMBERED else ():
            notes.pop(key, None)
        if new:
            outcome = "which is held" if notes is self.held else "which cannot play together"
            logging.getLogger("matchmaker.worker").error(
                "the rule %r raised an error for ticket %s, %s; mend the plug-in of kind %r",
                self.name,
                ", ".join([repr(ticket.id) for ticket in new]),
                outcome,
                self._bare.kind,
                exc_info=error,
            )


class Unharmed(TicketRule):
    """The tickets that a plug-in has not raised for."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    guard: Guard

    attributes_only = True

    def admits(self, ticket: Candidate, clock: Clock) -> bool:
        return self.guard.admits(ticket, clock)

    def reason(self, name: str) -> str:
        return f"held because the rule {name} fails for them"

    def refusal(self, name: str, ticket: Candidate, clock: Clock) -> str:
        error = self.guard.held.get((ticket.id, ticket.seq))
        return f"You are held because the plug-in behind the rule {name} fails for your ticket ({error})."


def _is_ours(thing: object) -> bool:
    return thing.__module__.startswith("matchmaker.")


def _tickets_in(argument: Any) -> Sequence[Candidate]:
    if isinstance(argument, Lineup):
        return argument.tickets
    some = argument if isinstance(argument, list) else [argument]
    return [each for each in some if isinstance(each, Candidate)]


def _with_only(ticket: Candidate, argument: Any) -> Any:
    """The argument, with this ticket in place of every other."""
    if isinstance(argument, Lineup):
        return Lineup([[ticket] * len(team) for team in argument.teams], argument.names)
    if isinstance(argument, list):
        return [_with_only(ticket, each) for each in argument]
    return ticket if isinstance(argument, Candidate) else argument
