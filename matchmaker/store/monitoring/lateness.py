"""How many tickets were matched under a `target_wait`, and how many of them late, as counters."""

from matchmaker.matching.pool.entries import Plan


def wait_counters(queue: str) -> list[str]:
    return [f"{queue} target {what}" for what in ("matched", "late", "excused")]


def tally_waits(queue: str, plan: Plan) -> dict[str, int]:
    counts = len(plan.tickets), plan.late, plan.excused
    return {name: count for name, count in zip(wait_counters(queue), counts) if count}
