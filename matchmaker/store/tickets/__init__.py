"""A ticket, from its submit to the end of its wait.

`submitting.py` takes it through these steps, each once and in this order:

1. `validation.py`: can its queue take it?
2. `filing.py`: its pool, its rating, and whose waits predict its own.
3. `rows.py`: all that as one line of text.
4. `join.lua`: stores it, and matches it at once if it can.
5. `answers.py`: the script's reply as a state or an error.

A ticket that is left waiting goes on in `store/planning/`. `waiting.py` reads and cancels it meanwhile.
"""
