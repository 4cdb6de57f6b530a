"""The `matchmaker` command: a thin shell over the client."""

from matchmaker.cli.root import main

__all__ = ["main"]
