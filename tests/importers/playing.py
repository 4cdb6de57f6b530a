"""Runs tickets through an imported rule set, and has the evaluator judge every match."""

import json
import tomllib

from matchmaker import Client, Invalid
from matchmaker.importers.flexmatch import translate
from tests.builders import Clock, settle
from tests.importers.evaluator import Judge


class Game:
    def __init__(self, redis, rule_set, realm="default"):
        self.rule_set, self.clock = rule_set, Clock()
        self.imported = translate(json.dumps(rule_set), "q")
        self.client = Client(redis, realm, self.clock)
        self.client.apply(tomllib.loads(self.imported.toml))
        self.waiting, self._since = {}, {}
        # They stay in `waiting`, so that the evaluator confirms that no match could have had them.
        self._refused = set()

    @property
    def waits(self):
        return {ticket_id: self.clock.now - self._since[ticket_id] for ticket_id in self.waiting}

    def play(self, *tickets, after=0):
        """The new matches, as the players' ids by team."""
        self.clock.advance(after)
        for ticket in tickets:
            try:
                self.client.submit(ticket)
            except Invalid as refusal:
                if "breaks the rule" not in str(refusal):
                    raise
                self._refused.add(ticket.id)
            self.waiting[ticket.id], self._since[ticket.id] = ticket, self.clock.now
        settle(self.client)
        taken = [ticket_id for ticket_id in self.waiting if ticket_id not in self._refused]
        match_ids = dict.fromkeys(self.client.get_ticket(ticket_id).match_id for ticket_id in taken)
        return [self._judged(self.client.get_match(match_id)) for match_id in match_ids if match_id]

    def _judged(self, match):
        waits = self.waits
        teams = {
            team.name: [self.waiting.pop(each) for each in {seat.ticket_id for seat in team.players}]
            for team in match.teams
        }
        assert list(Judge(self.rule_set, teams, waits, match.region).broken()) == [], (
            self.imported.toml,
            teams,
        )
        return {team.name: sorted(seat.id for seat in team.players) for team in match.teams}
