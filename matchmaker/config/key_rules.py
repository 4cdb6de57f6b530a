"""A queue's own keys as rules, in the order in which `explain` tries them."""

from matchmaker.config.durations import ms
from matchmaker.config.queues import QueueConfig
from matchmaker.rules.keys.back_off import BackOff
from matchmaker.rules.keys.blocked import Blocked
from matchmaker.rules.keys.gather import Gather
from matchmaker.rules.keys.guests import Guests
from matchmaker.rules.keys.max_gap import MaxGap
from matchmaker.rules.keys.max_imbalance import Imbalance, MaxImbalance
from matchmaker.rules.keys.max_rtt import MaxRtt
from matchmaker.rules.keys.max_team_gap import MaxTeamGap
from matchmaker.rules.keys.overlap import Overlap
from matchmaker.rules.keys.quit_penalty import QuitPenalty
from matchmaker.rules.keys.window import Window
from matchmaker.rules.protocol import Rule


def key_rules(queue: QueueConfig, imbalance: Imbalance) -> list[Rule]:
    contest = len(queue.layout) > 1
    rules = [
        queue.window and Window(max=queue.window),
        MaxGap(),
        Blocked(),
        QuitPenalty(),
        # In a duel, a guest costs only one player a rated game, and could otherwise wait for long.
        contest and queue.rating and queue.match_size > 2 and Guests(),
        queue.max_rtt and MaxRtt(max=queue.max_rtt),
        *[Overlap(attribute=name, number=number) for number, name in enumerate(queue.overlap)],
        contest and queue.max_team_gap and MaxTeamGap(max=queue.max_team_gap),
        contest and queue.max_imbalance and MaxImbalance(max=queue.max_imbalance, imbalance=imbalance),
        ms(queue.gather) and Gather(ms=ms(queue.gather)),
        BackOff(),
    ]
    return [rule for rule in rules if isinstance(rule, Rule)]
