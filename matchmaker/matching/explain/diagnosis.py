"""Why a ticket is still waiting, in sentences for its players."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from matchmaker.matching.choosing.outlook import outlook as offer_for
from matchmaker.matching.explain.obstacles import (
    broken_alone,
    counts_short,
    first_obstacle,
    lifted_after_ms,
    more_players,
    most_to_blame,
    seats_needed,
)
from matchmaker.matching.explain.offers import describe_offer
from matchmaker.matching.planner import Planner
from matchmaker.matching.pool.entries import Candidate
from matchmaker.matching.queue_rules import SCHEDULES, Rules
from matchmaker.models.quality import MatchOffer
from matchmaker.models.tickets import Obstacle, Sentence
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.shapes import CountRule, TicketRule
from matchmaker.rules.wording import listed, seconds

# Checkpoints of the planner that an explanation waits for, to learn whether a match is there to be made.
_TRIAL_CHECKPOINTS = 25
_OBSTACLES_TOLD = 2
_ENDS_IN_A_TIME = re.compile(r"\d (s|min|h|d)\.$")

MATCH_IS_POSSIBLE = Sentence(text="A match is possible now, and is about to be made.")


@dataclass(slots=True)
class Diagnosis:
    sentences: list[Sentence] = field(default_factory=list)
    limits: dict[str, float | None] = field(default_factory=dict)
    relaxes_in: float | None = None
    next_limits: dict[str, float | None] = field(default_factory=dict)
    ruled_out: list[Obstacle] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    held_by: str | None = None
    offer: MatchOffer | None = None
    left_ms: float = math.inf

    @property
    def summary(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def say(self, text: str, *rules: str) -> None:
        self.sentences.append(Sentence(text=text, rules=list(rules)))


def explain(
    rules: Rules,
    ticket: Candidate,
    neighbours: Sequence[Candidate],
    now_ms: int,
    left_ms: float = math.inf,
    pool: str | None = None,
) -> Diagnosis:
    """Each neighbour is counted under the first rule that keeps it from the ticket.

    The ticket expires in `left_ms`, and is promised nothing that comes later.
    """
    waited_ms = now_ms - ticket.created_ms
    found = Diagnosis(limits=rules.limits_at(waited_ms), left_ms=left_ms)
    for member in ticket.members if rules.named_rules else ():
        if problem := rules.named_rules.problem_with(member.attributes or {}):
            found.say(f"The queue's rules have changed, and you cannot be matched: {problem}.", "attributes")
            return found
    others = sorted(
        (other for other in neighbours if other.id != ticket.id),
        key=lambda other: abs(other.rating - ticket.rating),
    )
    verdicts = [first_obstacle(rules, ticket, other, now_ms) for other in others]
    group = [ticket, *(other for other, verdict in zip(others, verdicts) if verdict is None)]
    seats, counts = seats_needed(rules, group, now_ms), counts_short(rules, group, now_ms)
    found.needs = seats + [f"{need} for {name}" for name, n in counts.items() for need in more_players(n)]
    found.ruled_out = [
        Obstacle(rule=rule, count=count, message=f"{count} {'is' if count == 1 else 'are'} {reason}")
        for (rule, reason), count in Counter(filter(None, verdicts)).most_common()
    ]
    for step_ms in rules.steps_ms[rules.level(waited_ms) :]:
        if (limits := rules.limits_at(step_ms)) != found.limits:
            if step_ms - waited_ms < left_ms:
                found.relaxes_in, found.next_limits = (step_ms - waited_ms) / 1000, limits
            break

    # The trial may show that a plug-in raises for the ticket.
    outlook = "nothing" if broken_alone(rules, ticket, now_ms) else _trial(rules, group, pool, now_ms)
    if own := broken_alone(rules, ticket, now_ms):
        _describe_own_fault(found, rules, own, ticket, now_ms)
    elif (
        rules.queue.target_wait
        and outlook != "matched"
        and not found.needs
        and (best := offer_for(rules, group, pool, now_ms))
    ):
        found.offer, found.held_by = best.offer, "target_wait" if best.offer.taken_in else None
        found.sentences += (
            describe_offer(rules, best, left_ms) if best.offer.taken_in else [MATCH_IS_POSSIBLE]
        )
    elif outlook == "matched":
        found.sentences.append(MATCH_IS_POSSIBLE)
    else:
        _describe_neighbours(found, len(group) - 1)
        by_name = {each.name: each for each in rules.key_rules + rules.named_rules.hard}
        nearest = {verdict[0]: other for other, verdict in reversed(list(zip(others, verdicts))) if verdict}
        for name in [one.rule for one in found.ruled_out[:_OBSTACLES_TOLD] if one.rule in by_name]:
            _give_figures(found, by_name[name], ticket, nearest[name], now_ms)
        if found.needs:
            _describe_needs(found, rules, seats, counts)
        elif rules.queue.target_wait and _trial(rules, group, pool, now_ms, eager=True) == "matched":
            found.say("A match that is not full is possible, but a closer one may still come.", "target_wait")
            found.held_by, outlook = "target_wait", "held"
        elif outlook == "unknown":
            found.say("There are enough players, and the search for teams that meet every rule goes on.")
        elif outlook == "passed over":
            found.say("Others can make a match without you, and theirs goes first.")
        else:
            in_force = _in_force(found, rules, ticket, now_ms)
            found.say("There are enough players, but no teams with you meet every rule at once.", *in_force)
        for name, guard in rules.named_rules.guards.items():
            if error := guard.met.get((ticket.id, ticket.seq)):
                found.say(
                    f"The plug-in behind the rule {name} fails for you with some others ({error}).", name
                )
        if outlook == "nothing":
            keeps_apart = found.ruled_out[0].rule if found.ruled_out else None
            found.held_by = most_to_blame(rules, [ticket, *others], keeps_apart, now_ms)
        _look_ahead(found, rules, ticket, waited_ms)
    return found


def _trial(
    rules: Rules, group: Sequence[Candidate], pool: str | None, now_ms: int, eager: bool = False
) -> str:
    """What the planner would do with the group's first ticket: `matched`, `passed over` or `nothing`.

    It is `unknown` if the search does not end in the time that an explanation has.
    """
    planner, pauses, outlook = Planner(rules, group, pool, eager), 0, "nothing"
    for made in planner.plan(now_ms):
        if made is None:
            if (pauses := pauses + 1) > _TRIAL_CHECKPOINTS:
                return "unknown"
        elif any(ticket.id == group[0].id for ticket in made.tickets):
            return "matched"
        else:
            outlook = "passed over"
    return "unknown" if planner.pool.fresh or planner.budget.anchors() else outlook


def _describe_own_fault(found: Diagnosis, rules: Rules, own: Applied, ticket: Candidate, now_ms: int) -> None:
    """Wider limits elsewhere would not help such a ticket, so it is promised none."""
    clock = own.clock(Waits.of([ticket], now_ms))
    assert clock
    found.held_by = own.name
    found.say(own.rule.refusal(own.name, ticket, clock), own.name)
    _give_figures(found, own, ticket, None, now_ms)
    # Those keys only make a ticket sit out a while, and say for how long.
    if own in rules.key_rules and isinstance(own.rule, TicketRule):
        return
    if (left_ms := lifted_after_ms(rules, ticket, now_ms)) is None:
        found.say("Waiting longer will not get you a match in this queue.", own.name)
    elif left_ms >= found.left_ms:
        found.say(f"Your ticket expires in {seconds(found.left_ms)}, before the rules relax.", "ticket_ttl")
    elif not found.summary.endswith(when := f" in {seconds(left_ms)}."):
        found.say(f"You can be matched once the rules relax,{when}", own.name)


def _describe_neighbours(found: Diagnosis, suitable: int) -> None:
    total, told = suitable + sum(one.count for one in found.ruled_out), found.ruled_out[:_OBSTACLES_TOLD]
    if not total:
        text = "Nobody else is waiting in your pool"
    elif total == 1:
        verdict = told[0].message.removeprefix("1 ") if told else "could play with you"
        text = f"The only other ticket in your pool {verdict}"
    else:
        how_many = "any" if suitable == total else suitable or "none"
        text = f"You could play with {how_many} of the {total} nearest tickets"
        text += "".join(f"; {one.message}" for one in told)
    found.say(f"{text}.", *dict.fromkeys(one.rule for one in told))


def _give_figures(
    found: Diagnosis, each: Applied, ticket: Candidate, other: Candidate | None, now_ms: int
) -> None:
    clock = each.clock(Waits.of([ticket, other] if other else [ticket], now_ms))
    limits = [limit.at(now_ms - ticket.created_ms) for limit in each.rule.schedules().values()]
    # Then the limit in the way is the other ticket's.
    lifted = limits and all(map(math.isinf, limits))
    if not clock or lifted:
        return
    # Only the ping limit goes by the ticket's own wait.
    waited_ms = now_ms - ticket.created_ms if each.rule.kind == "max_rtt" else clock.waited_ms
    in_time = {key: limit.before(waited_ms + found.left_ms) for key, limit in each.rule.schedules().items()}
    if text := each.rule.model_copy(update=in_time).figures(ticket, other, clock):
        found.say(text, each.name)


def _describe_needs(found: Diagnosis, rules: Rules, seats: Sequence[str], counts: Mapping[str, int]) -> None:
    """The players whom a rule counts are among those that the seats need, and not on top of them."""
    if seats:
        found.say(f"The match needs {listed(need.removeprefix('needs ') for need in seats)}.")
    if counts:
        counting = {name: cast(CountRule, rules.named_rules.all[name].rule) for name in counts}
        lacking = [f"{counts[name]} more {rule.counted()}" for name, rule in counting.items()]
        whose = "Its" if seats else "The match's"
        found.say(f"{whose} players must include {listed(lacking)}.", *counts)


def _in_force(found: Diagnosis, rules: Rules, ticket: Candidate, now_ms: int) -> list[str]:
    limited = [key for key, value in found.limits.items() if value is not None and key != "min_players"]
    keys = [key for key in limited if key in SCHEDULES and key not in rules.named_rules.all]
    named = [each.name for each in rules.named_rules.hard if each.clock(Waits.of([ticket], now_ms))]
    return list(dict.fromkeys([*keys, *named, "teams"]))


def _look_ahead(found: Diagnosis, rules: Rules, ticket: Candidate, waited_ms: int) -> None:
    if found.relaxes_in is not None:
        changing = [key for key, value in found.next_limits.items() if value != found.limits.get(key)]
        when = f" in {seconds(found.relaxes_in * 1000)}."
        timed = [sentence for sentence in found.sentences if _ENDS_IN_A_TIME.search(sentence.text)]
        if not any(one.text.endswith(when) or one.rules == changing for one in timed):
            found.say(f"The search widens{when}", *changing)
    bots_in_ms = (rules.queue.bots_after or 0) * 1000 - waited_ms
    if ticket.allow_bots and 0 < bots_in_ms < found.left_ms:
        found.say(f"Bots may fill the match in {seconds(bots_in_ms)}.", "bots_after")
