"""The search that takes any rule. `search/` is a faster one, for queues that use only the queue's own keys.

A set of tickets is one integer, with a bit for each ticket, so a rule narrows thousands of candidates in one
`&`. The *anchor* of a search is the ticket that its match must hold. A pass reads in this order:

    solving.py    which ticket searches next, and for what size of match
    search.py     the best match of one ticket, over all its cases
    cases.py      one way to satisfy the rules: a choice of waits, alternatives and preferences
    descent/      fills the teams under one case, backing out of dead ends
    filters/      what each shape of rule does to the candidates
    judge.py      holds a complete group to every rule, and ranks it
    dividing/     divides it into teams

`budget.py` and `progress.py` bound each search and resume it in the next pass. `crowd.py` is a shortcut for
a pool that gives many matches at once.
"""
