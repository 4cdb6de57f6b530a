"""The rules that a queue sets by a key of its own, such as `window`, or that a ticket brings with it."""
