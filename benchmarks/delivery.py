"""How fast one worker takes a backlog of matches to a game server that answers at once, in each mode."""

from benchmarks.harness import Figure
from benchmarks.versus.trees import both

# The release's RQ mode is too slow for a long backlog.
BACKLOG = {"direct": 3_000, "rq": 1_000}
ROUNDS = 3


def run(url: str) -> list[Figure]:
    figures = []
    for mode, at_least in (("rq", 5), ("direct", 0.9)):
        release, today = both(url, "backlogs.deliver", mode, BACKLOG[mode], rounds=ROUNDS)
        figures += [
            Figure(f"matches delivered by one worker, {mode}", today.median("rate"), "/s"),
            Figure("  ÷ the release's", today.over(release, "rate"), at_least=at_least),
            Figure("  CPU for a match, the release's ÷ today's", release.over(today, "cpu")),
        ]
    return figures
