"""The game server that a chaos run's workers load. One file sets its mood, and another logs its calls."""

import json
import os
import time
from pathlib import Path

DIRECTORY_VARIABLE = "CHAOS_DIRECTORY"
_SECONDS = {"well": 0.01, "slow": 0.4, "crowded": 0.7, "fails": 0, "late": 1.3, "hangs": 3_600}


def start_match(match):
    mood = _mood()
    _log("asked", match, mood)
    time.sleep(_SECONDS[mood])
    if mood == "fails":
        raise RuntimeError("no capacity")
    _log("started", match, mood)
    return {"address": f"game-{match.id}"}


def abort_match(match):
    if _mood() == "crowded":
        time.sleep(_SECONDS["crowded"])
    _log("aborted", match)


def _mood():
    return Path(os.environ[DIRECTORY_VARIABLE], "mood").read_text()


def _log(what, match, mood=None):
    line = {"what": what, "match": match.id, "mood": mood, "pid": os.getpid(), "at": time.time()}
    with Path(os.environ[DIRECTORY_VARIABLE], f"calls-{os.environ['MATCHMAKER_REALM']}").open("a") as log:
        log.write(json.dumps(line) + "\n")


def set_mood(directory, mood):
    Path(directory, "next-mood").write_text(mood)
    Path(directory, "next-mood").replace(Path(directory, "mood"))


def calls(directory, realm):
    log = Path(directory, f"calls-{realm}")
    return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []
