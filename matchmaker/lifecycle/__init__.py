"""A match's state machine. Pure: each step reads a snapshot and records what should change.

A step checks everything before it changes anything, because what it has changed is written even if it
then raises.
"""
