"""The best match for the wait: how a queue with a `target_wait` makes its matches.

A match has one cost in rating points. Each ticket puts up with a cost that grows as it waits, and a match is
made when its players together put up with it. What is legal is for `search/` alone to say.

    chooser.py     one round over a pool; it opens with the steps
    contenders.py  the tickets that could be in a match at all
    shortage.py    those that a shortage leaves over
    quotas.py      what a pool can run short of
    backfill.py    gives out the open seats of live matches
    starting.py    makes matches that are short-handed, or have bots
    picking.py     goes through proposals, for the matches that are put up with
    lines.py       sorts tickets by region, and by whatever else a match must share
    lineups.py     proposes who could play together, the most promising first
    offers.py      has the search judge a proposal, and prices it
    cost.py        a match's cost, by term
    open_seats.py  the same for a backfill
    patience.py    what a ticket puts up with
    traffic.py     how many tickets like it arrive
    sharing.py     what the tickets of a match must have in common
    steering.py    learns the traffic, and scales all patience until the target is met
    outlook.py     for `explain`: the best match on offer to one ticket
"""
