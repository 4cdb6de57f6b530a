"""The fast search, for queues without named rules. `solver/` is the general one.

It rests on one fact: tickets of one kind (party size, roles, sides) and bucket can stand in for each other.

    full.py        full matches: a crowd goes to the sweep, and otherwise each ticket searches in turn
    sweep.py       groups neighbours in rating; seniority.py then finds seats for the oldest left over
    finder.py      the best match that holds one ticket, the *anchor*
    exhaustive.py  tries the groups among the anchor's neighbours; lobby.py says whether they can be seated
    backfill.py    the same, for the open seats of a live match
"""
