"""What the best match on offer lacks, in a player's words."""

from matchmaker.matching.choosing.outlook import Outlook
from matchmaker.matching.queue_rules import Rules
from matchmaker.models.tickets import Sentence
from matchmaker.rules.wording import listed, seconds

# The dearest terms are told, if each is at least this share of the cost.
_FAULTS_TOLD, _WORTH_TELLING = 3, 0.1
_FAULTS = {
    "spread": "its ratings are {:,.0f} points apart",
    "odds": "its teams are {:,.0f} points apart",
    "roles": "not everyone gets the role that they want most",
    "like": "its players would face unequal counterparts",
    "best": "one team has a much better top player",
    "parties": "one team has more players in parties",
    "newcomers": "one team has more newcomers",
    "ping": "its players' ping is {:,.0f} ms above their best, on average",
    "preferences": "it breaks some of the queue's preferences",
}
# Where each player is a team, these only repeat the spread.
_OF_TEAMS = ("odds", "like", "best")


def describe_offer(rules: Rules, outlook: Outlook, left_ms: float) -> list[Sentence]:
    offer, alone = outlook.offer, len(rules.layout) == rules.size
    costs = {term: getattr(offer.cost, term) for term in _FAULTS if not (alone and term in _OF_TEAMS)}
    dearest = sorted(costs, key=costs.__getitem__, reverse=True)[:_FAULTS_TOLD]
    faults = [
        _FAULTS[term].format(costs[term] / getattr(rules.weights, term, 1))
        for term in dearest
        if costs[term] > _WORTH_TELLING * sum(costs.values())
    ]
    lacks = listed(faults) if faults else "its teams are uneven"
    texts = [f"A match is possible, but a better one may come: {lacks}."]
    if offer.taken_in * 1000 < left_ms:
        texts.append(f"If nothing changes, it will be taken in about {seconds(offer.taken_in * 1000)}.")
    if rules.levels[-1].bots or rules.levels[-1].min_players < rules.size:
        texts.append("A match that is not full may start sooner.")
    if outlook.left_over:
        texts.append("More players like you are waiting than there are seats for, so others may go first.")
    return [Sentence(text=text, rules=["target_wait"]) for text in texts]
