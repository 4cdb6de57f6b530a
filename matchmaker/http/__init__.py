"""The HTTP API (`app`) and the webhook sender (`webhooks`). Both need the `http` extra.

Nothing is imported here, so that a worker can send webhooks without loading the web framework.
"""
