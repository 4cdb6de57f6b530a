"""The only code that knows keys and Redis.

Each operation is a generator that yields requests and is sent their replies, so that one definition serves
the blocking client and the asynchronous one.
"""
