"""The clients: one list of operations, run blocking or asynchronously."""

from matchmaker.client.asynchronous import AsyncClient
from matchmaker.client.blocking import Client

__all__ = ["AsyncClient", "Client"]
