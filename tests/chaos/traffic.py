"""A game platform's calls to one realm. A seed fixes each caller's choices, but not how they interleave."""

import itertools
import random
import threading
import time
from collections import deque

from matchmaker import Client, Player, Ticket
from matchmaker.errors import MatchmakerError, Unavailable
from tests.chaos.history import Call, History
from tests.chaos.rules import LOBBY_SIZE, TICKET_TTL

GROUP = "platform"
BOARDS = ["elo", "aim"]
ATTEMPT_TIMEOUT = 1
# Few enough that callers often compete for a player.
_PLAYERS = 120
_FRIENDS = 12
_PAUSE_SECONDS = 0.02
_TRIES = 3
# Joins pause while this many recent matches are unplaced, or a slow machine would be one more fault.
_MOST_PLACING = 4
_RECENT_SECONDS = 4


def configuration(mode, window=60):
    queue = {"window": {0: window, 1: 400}, "ticket_ttl": TICKET_TTL}
    arenas = [{"name": f"a{n}", "ct": [[n, 0, 0]], "t": [[n, 9, 0]]} for n in range(3)]
    return {
        "ratings": {board: {} for board in BOARDS},
        "queues": {
            "duel": queue | {"rating": "elo"},
            "teams": queue | {"team_size": 2, "rating": "elo"},
            "asked": queue | {"accept_within": 1},
            "rush": {"ticket_ttl": "inf"},
        },
        "ladders": {"aim": {"round_seconds": 0.5, "arenas": arenas, "rating": "aim"}},
        "lobbies": {"member_ttl": 3, "wrong_codes_per_minute": 100},
        "delivery": {"mode": mode, "attempts": 3, "attempt_timeout": ATTEMPT_TIMEOUT, "place_within": 20},
    }


class Traffic:
    def __init__(self, url, realm, seed):
        self.client = Client(url, realm)
        self.history = History()
        self.crashes = []
        self._seed = f"{seed}-{realm}"
        self._numbers = itertools.count()
        self._recent = deque(maxlen=10)
        self._callers = {}
        self._placing = deque(maxlen=50)
        self._placed = set()

    def start(self):
        steps = [self._join, self._join, self._climb, self._consume, self._consume]
        for n, step in enumerate([*steps, self._gather, self._gather]):
            stop, rng = threading.Event(), random.Random(f"{self._seed}-{n}")
            thread = threading.Thread(target=self._repeat, args=(step, rng, stop), name=f"caller-{n}")
            self._callers[thread] = (step, stop)
            thread.start()

    def stop(self, *, consumers=True):
        ending = {t: stop for t, (step, stop) in self._callers.items() if consumers or step != self._consume}
        for stop in ending.values():
            stop.set()
        for thread in ending:
            thread.join()

    def _repeat(self, step, rng, stop):
        while not stop.wait(_PAUSE_SECONDS):
            try:
                step(rng)
            except Unavailable:
                continue
            except Exception as error:
                self.crashes.append(error)

    def _call(self, name, *args):
        """Record a call. It is repeated while Redis is unavailable, as the manual advises."""
        method = getattr(self.client.ladder("aim") if "." in name else self.client, name.rpartition(".")[2])
        for tries in range(_TRIES):
            try:
                outcome = method(*args)
            except MatchmakerError as error:
                outcome = error
            if not isinstance(outcome, Unavailable) or "out of memory" in str(outcome):
                break
            time.sleep(_PAUSE_SECONDS * tries)
        self.history.calls.append(Call(name, args, outcome, repeated=tries > 0))
        return outcome

    def _busy(self):
        recent = {
            event.data["id"] for event in list(self._placing) if event.at > time.time() - _RECENT_SECONDS
        }
        return len(recent - self._placed) >= _MOST_PLACING

    def _join(self, rng):
        if self._busy():
            return
        dice, queue = rng.random(), rng.choice(["duel", "duel", "teams", "asked"])
        if dice < 0.25 and self._recent:
            ticket = rng.choice(list(self._recent))
            self._call(*(("cancel", ticket.id) if dice < 0.2 else ("submit", ticket)))
            return
        numbers = rng.sample(range(_PLAYERS), 2 if queue == "teams" and dice > 0.7 else 1)
        players = [Player(id=f"p{n}", rating=round(rng.gauss(1500, 200))) for n in numbers]
        others = [name for name in ("duel", "teams", "asked") if name != queue and len(players) == 1]
        also = [name for name in others if rng.random() < 0.2]
        ticket = Ticket(id=f"t{next(self._numbers)}", queue=queue, players=players, also=also)
        self._recent.append(ticket)
        self._call("submit", ticket)

    def _climb(self, rng):
        state = self.client.ladder("aim").state()
        present = [*state.waiting, *[name for arena in state.arenas for name in arena.player_ids]]
        if len(present) < 8:
            self._call("ladder.join", f"p{rng.randrange(_PLAYERS)}")
        elif rng.random() < 0.3:
            self._call("ladder.leave", rng.choice(present))
        elif state.arenas:
            self._call("ladder.report", state.round, rng.choice(rng.choice(state.arenas).player_ids))
        time.sleep(2 * _PAUSE_SECONDS)

    def _gather(self, rng):
        time.sleep(3 * _PAUSE_SECONDS)
        name, dice = f"friend{rng.randrange(_FRIENDS)}", rng.random()
        lobby_id = self.client.get_player(name).lobby_id
        if lobby_id is None and (listed := self.client.list_lobbies()):
            self._call("join_lobby", rng.choice(listed).code, name)
        elif lobby_id is None:
            self._call("create_lobby", name, LOBBY_SIZE, True, {"mode": "chaos"}, f"l{next(self._numbers)}")
        elif dice < 0.25:
            self._call("leave_lobby", lobby_id, name)
        elif dice < 0.6 or self._busy():
            self._call("set_ready", lobby_id, name)
        else:
            self._call("queue_lobby" if dice < 0.9 else "start_lobby", lobby_id, "teams")

    def _consume(self, rng):
        events = self.client.consume(
            GROUP, threading.current_thread().name, limit=20, block=0.1, reclaim_after=1
        )
        self.history.consumed += events
        for event in events:
            if event.type in ("match.ready", "match.failed", "match.void"):
                self._placed.add(event.data["id"])
            if event.type == "match.placing":
                self._placing.append(event)
            elif event.type == "match.proposed":
                for seat in [seat for team in event.data["teams"] for seat in team["players"]]:
                    if (dice := rng.random()) < 0.95:
                        self._call("decline" if dice < 0.1 else "accept", seat["ticket_id"], seat["id"])
            elif event.type == "match.ready":
                # Once, twice, or with a rival result.
                for key in rng.choice(["a", "a", "aa", "ab"]):
                    self._call("report", event.data["id"], [1, 2] if key == "a" else [2, 1], key)
        self.client.acknowledge(GROUP, [event.id for event in events])
