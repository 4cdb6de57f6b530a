"""A game server that does as it is told, and a way to wait for other threads."""

import threading
import time

PATIENCE_SECONDS = 60


def eventually(condition):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
    return result


class Fleet:
    """Gives each of `answers` once, raising an exception; then an address. It hangs for `hangs_for`."""

    def __init__(self, *answers, hangs_for=None):
        self.answers, self.hangs_for = list(answers), hangs_for
        self.started, self.aborted = [], []
        self.released = threading.Event()

    def start_match(self, match):
        self.started.append(match.id)
        if self.hangs_for in ("everyone", *match.player_ids):
            self.released.wait(PATIENCE_SECONDS)
        answer = self.answers.pop(0) if self.answers else {"address": match.id}
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def abort_match(self, match):
        self.aborted.append(match.id)
