"""The figures of one configuration: what `--json` prints."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from matchmaker.models.realm import RuleStatus
from matchmaker.simulation.groups import Groups
from matchmaker.simulation.playback import Fate
from matchmaker.simulation.traffic import Traffic
from matchmaker.simulation.variants import Variant

_PLACES = 4
# Chance alone moves the wait of a short run this far past its target.
_MISSED = 1.15
# A group is starved if it fares this many times worse than everyone else, and badly enough to matter.
_STARVED_FACTOR = 3
_STARVED_UNMATCHED, _STARVED_SECONDS, _STARVED_TICKETS = 0.1, 10, 10


@dataclass(frozen=True)
class Distribution:
    mean: float
    p50: float
    p90: float
    p99: float
    max: float


@dataclass(frozen=True)
class Figures:
    """The five counts add up to `tickets`. Distributions and shares are over matched tickets."""

    tickets: int
    matched: int
    gave_up: int
    expired: int
    waiting: int
    refused: int
    wait: Distribution | None
    unmatched_wait: Distribution | None
    spread: Distribution | None
    imbalance: Distribution | None
    ping: Distribution | None
    bot_share: float | None
    short_share: float | None
    starved: bool
    player_spread: Distribution | None
    stack_mismatch_share: float | None
    off_role_share: float | None
    rematch_share: float | None
    same_side_share: float | None
    favourite_first_share: float | None
    estimate_error: Distribution | None


@dataclass(frozen=True)
class Summary:
    label: str
    queue: str
    duration: float
    matches: int
    overall: Figures
    groups: dict[str, dict[str, Figures]]
    notes: list[str]
    # By named rule, the shares of the matches in which it was `relaxed` or `broken`.
    rules: dict[str, dict[str, float]]
    # The second of each adjustment that `target_wait` made, and the scale from then on.
    scales: list[tuple[float, float]]
    # The matches of each queue that was played.
    queues: dict[str, int]


def summarize(
    variant: Variant,
    traffic: Traffic,
    fates: Sequence[Fate],
    groups: Groups,
    rules: Mapping[str, RuleStatus] | None = None,
    scales: Sequence[tuple[float, float]] = (),
) -> Summary:
    def of_group(places: list[int]) -> Figures:
        inside = set(places)
        own = [fate for fate in fates if fate.origin in inside]
        return _figures(own, _starved(own, [fate for fate in fates if fate.origin not in inside]))

    notes = list(traffic.notes)
    if variant.assumptions:
        notes.append(f"Assumed: {'; '.join(variant.assumptions)}.")
    if refused := [fate for fate in fates if fate.refusal]:
        first = f"{refused[0].arrival.ticket.id}: {refused[0].refusal}"
        notes.append(f"Refused under {variant.label}: {len(refused):,}, starting with {first}.")
    matches = {name: len({f.match_id for f in fates if f.matched_in == name}) for name in variant.queues}
    if variant.beside:
        made = ", ".join(f"{count:,} in {name}" for name, count in matches.items())
        notes.append(f"Matches under {variant.label}: {made}.")
    gave_way = {
        name: {how: round(count / max(matches[variant.queue_name], 1), _PLACES) for how, count in status}
        for name, status in (rules or {}).items()
    }
    for name, shares in gave_way.items():
        how = " and ".join(f"{how} in {share:.1%}" for how, share in shares.items() if share)
        notes.append(
            f"Rule {name} under {variant.label}: {how + ' of matches' if how else 'never gave way'}."
        )
    overall = _figures(fates, starved=False)
    if target := variant.queue.target_wait:
        used = [1, *[scale for _, scale in scales]]
        notes.append(
            f"Adjustments under {variant.label}: {len(scales)}, scale {min(used):g} to {max(used):g}."
        )
        if overall.wait and overall.wait.p90 > _MISSED * target.p90:
            notes.append(
                f"Target under {variant.label}: {target.p90:g} s is missed. No patience cures too little"
                " traffic, a hard limit, or a lack of players for some role or side."
            )
    return Summary(
        label=variant.label,
        queue=variant.queue_name,
        duration=traffic.duration,
        matches=sum(matches.values()),
        overall=overall,
        groups={
            dimension: {name: of_group(places) for name, places in named.items()}
            for dimension, named in groups.items()
        },
        notes=notes,
        rules=gave_way,
        scales=list(scales),
        queues=matches,
    )


def _figures(fates: Sequence[Fate], starved: bool) -> Figures:
    counts = Counter(fate.outcome for fate in fates)
    matched = [fate for fate in fates if fate.outcome == "matched"]
    treatments = [fate.treatment for fate in matched]
    with_roles = sum(one.with_roles for one in treatments)
    off_role = sum(one.off_role for one in treatments)
    return Figures(
        tickets=len(fates),
        matched=len(matched),
        gave_up=counts["gave_up"],
        expired=counts["expired"],
        waiting=counts["waiting"],
        refused=counts["refused"],
        wait=_distribution(fate.waited for fate in matched),
        unmatched_wait=_distribution(f.waited for f in fates if f.outcome not in ("matched", "refused")),
        spread=_distribution(fate.spread for fate in matched),
        imbalance=_distribution(fate.imbalance for fate in matched),
        ping=_distribution(fate.ping for fate in matched),
        bot_share=_share(fate.bots for fate in matched),
        short_share=_share(fate.short for fate in matched),
        starved=starved,
        player_spread=_distribution(fate.player_spread for fate in matched),
        stack_mismatch_share=_share(one.stack_mismatch for one in treatments),
        off_role_share=round(off_role / with_roles, _PLACES) if with_roles else None,
        rematch_share=_share(one.rematch for one in treatments),
        same_side_share=_share(one.same_side for one in treatments),
        favourite_first_share=_share(one.favourite_first for one in treatments),
        estimate_error=_distribution(abs(f.estimate - f.waited) for f in matched if f.estimate is not None),
    )


def _share(answers: Iterable[bool | None]) -> float | None:
    known = [answer for answer in answers if answer is not None]
    return round(fmean(known), _PLACES) if known else None


def _distribution(values: Iterable[float | None]) -> Distribution | None:
    ordered = sorted(value for value in values if value is not None)
    if not ordered:
        return None
    ranked = [ordered[math.ceil(percent * len(ordered) / 100) - 1] for percent in (50, 90, 99, 100)]
    return Distribution(*[round(value, _PLACES) for value in (fmean(ordered), *ranked)])


def _starved(own: Sequence[Fate], others: Sequence[Fate]) -> bool:
    usual = _distribution(fate.waited for fate in others if fate.outcome == "matched")
    overdue = max(_STARVED_SECONDS, usual.p99 if usual else 0)
    # The end of the run cut these waits short, before they could be called long.
    own, others = (
        [f for f in fates if f.outcome != "waiting" or f.waited > overdue] for fates in (own, others)
    )
    if len(own) < _STARVED_TICKETS or not others:
        return False
    unmatched, theirs = (fmean(fate.outcome != "matched" for fate in fates) for fates in (own, others))
    waited, their_wait = (fmean(fate.waited for fate in fates) for fates in (own, others))
    # Most tickets waiting longer than a lucky few is no starvation.
    slow = len(own) <= len(others) and waited >= max(_STARVED_FACTOR * their_wait, _STARVED_SECONDS)
    return slow or unmatched >= max(_STARVED_FACTOR * theirs, _STARVED_UNMATCHED)
