"""Why a ticket is still waiting, in sentences for its players."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from matchmaker.matching.obstacles import (
    broken_alone,
    counted_players_needed,
    first_obstacle,
    most_to_blame,
    seats_needed,
)
from matchmaker.matching.planner import plan
from matchmaker.matching.pool.entries import Candidate
from matchmaker.matching.queue_rules import SCHEDULES, Rules
from matchmaker.models.tickets import Obstacle, Sentence
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.wording import listed, seconds

# Checkpoints of the planner that an explanation waits for, to learn whether a match is there to be made.
_TRIAL_CHECKPOINTS = 25
_RULES_WITH_FIGURES = 2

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

    @property
    def summary(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def say(self, text: str, *rules: str) -> None:
        self.sentences.append(Sentence(text=text, rules=list(rules)))


def explain(rules: Rules, ticket: Candidate, neighbours: Sequence[Candidate], now_ms: int) -> Diagnosis:
    """Each neighbour is counted under the first rule that keeps it from the ticket."""
    waited_ms = now_ms - ticket.created_ms
    found = Diagnosis(limits=rules.limits_at(waited_ms))
    for member in ticket.members if rules.named_rules else ():
        if problem := rules.named_rules.problem_with(member.attributes or {}):
            found.say(f"The queue's rules have changed, and you cannot be matched: {problem}.")
            return found
    others = sorted(
        (other for other in neighbours if other.id != ticket.id),
        key=lambda other: abs(other.rating - ticket.rating),
    )
    verdicts = [first_obstacle(rules, ticket, other, now_ms) for other in others]
    group = [ticket, *(other for other, verdict in zip(others, verdicts) if verdict is None)]
    found.needs = seats_needed(rules, group, now_ms) + counted_players_needed(rules, group, now_ms)
    found.ruled_out = [
        Obstacle(rule=rule, count=count, message=f"{count} {'is' if count == 1 else 'are'} {reason}")
        for (rule, reason), count in Counter(filter(None, verdicts)).most_common()
    ]
    for step_ms in rules.steps_ms[rules.level(waited_ms) :]:
        if (limits := rules.limits_at(step_ms)) != found.limits:
            found.relaxes_in, found.next_limits = (step_ms - waited_ms) / 1000, limits
            break

    if (own := broken_alone(rules, ticket, now_ms)) and (clock := own.clock(Waits.of([ticket], now_ms))):
        found.say(own.rule.refusal(own.name, ticket, clock), own.name)
        _give_figures(found, own, ticket, None, now_ms)
        found.held_by = own.name
    elif (outlook := _trial(rules, group, now_ms)) == "matched":
        found.sentences.append(MATCH_IS_POSSIBLE)
        return found
    else:
        _describe_neighbours(found, len(group) - 1)
        by_name = {each.name: each for each in rules.key_rules + rules.named_rules.hard}
        nearest = {verdict[0]: other for other, verdict in reversed(list(zip(others, verdicts))) if verdict}
        for name in [one.rule for one in found.ruled_out if one.rule in by_name][:_RULES_WITH_FIGURES]:
            _give_figures(found, by_name[name], ticket, nearest[name], now_ms)
        _describe_what_is_missing(found, rules, ticket, outlook == "passed over", now_ms)
        if outlook == "nothing":
            keeps_apart = found.ruled_out[0].rule if found.ruled_out else None
            found.held_by = most_to_blame(rules, [ticket, *others], keeps_apart, now_ms)
    _look_ahead(found, rules, ticket, waited_ms)
    return found


def _trial(rules: Rules, group: Sequence[Candidate], now_ms: int) -> str:
    """What the planner would do with the group's first ticket: `matched`, `passed over` or `nothing`."""
    pauses, outlook = 0, "nothing"
    for made in plan(rules, sorted(group, key=lambda ticket: ticket.seq), (), now_ms):
        if made is None:
            pauses += 1
            if pauses > _TRIAL_CHECKPOINTS:
                break
        elif group[0] in made.tickets:
            return "matched"
        else:
            outlook = "passed over"
    return outlook


def _describe_neighbours(found: Diagnosis, suitable: int) -> None:
    total = suitable + sum(obstacle.count for obstacle in found.ruled_out)
    if not total:
        return found.say("Nobody else is waiting in your pool.")
    text = f"You could play with {suitable} of the {total} nearest tickets"
    if not found.ruled_out:
        return found.say(f"{text}.")
    found.say(f"{text}; {found.ruled_out[0].message}.", found.ruled_out[0].rule)


def _give_figures(
    found: Diagnosis, each: Applied, ticket: Candidate, other: Candidate | None, now_ms: int
) -> None:
    clock = each.clock(Waits.of([ticket, other] if other else [ticket], now_ms))
    if clock and (text := each.rule.figures(ticket, other, clock)):
        found.say(text, each.name)


def _describe_what_is_missing(
    found: Diagnosis, rules: Rules, ticket: Candidate, passed_over: bool, now_ms: int
) -> None:
    if found.needs:
        return found.say(f"The match needs {listed(need.removeprefix('needs ') for need in found.needs)}.")
    if passed_over:
        return found.say("They make a match without you, which goes first.")
    limited = [key for key, value in found.limits.items() if value is not None and key != "min_players"]
    in_force = [key for key in limited if key in SCHEDULES and key not in rules.named_rules.all]
    in_force += [each.name for each in rules.named_rules.hard if each.clock(Waits.of([ticket], now_ms))]
    found.say("No group of them makes teams that meet every rule at once.", *in_force, "teams")


def _look_ahead(found: Diagnosis, rules: Rules, ticket: Candidate, waited_ms: int) -> None:
    if found.relaxes_in is not None:
        when = f" in {seconds(found.relaxes_in * 1000)}."
        if not any(sentence.text.endswith(when) for sentence in found.sentences):
            changing = [key for key, value in found.next_limits.items() if value != found.limits.get(key)]
            found.say(f"The search widens{when}", *changing)
    if ticket.allow_bots and (after := rules.queue.bots_after) is not None and after * 1000 > waited_ms:
        found.say(f"Bots may fill the match in {seconds(after * 1000 - waited_ms)}.", "bots_after")
