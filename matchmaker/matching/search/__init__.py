"""The search for matches. It knows each rule only by its shape, and never by its name.

A set of tickets is one integer, with a bit for each ticket, so a rule narrows thousands of candidates in one
`&`. The *anchor* of a search is the ticket that its match must hold. A pass reads in this order:

    turns.py      which ticket searches next, and for what size of match
    budget.py     how long a search may run, and when one that was cut short goes on
    search.py     the best match of one ticket, over all its cases
    cases.py      one way to satisfy the rules: a choice of waits, alternatives and preferences
    descent/      fills the teams under one case, backing out of dead ends
    filters/      what each shape of rule does to the candidates
    judge.py      holds a complete group to every rule, and ranks it

`crowd.py` groups neighbours in rating when many matches form at once, and `seniority.py` then finds seats
for the oldest tickets left over.
"""
