"""What each shape of rule does to the candidates, as tickets join a match or a team.

A filter reads one *fact* from each ticket, and keeps a *state* for those chosen so far. Its sets are exact:
any ticket that it still allows can join without breaking the rule.
"""
