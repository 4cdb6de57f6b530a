"""A launch day: thousands of tickets at once, and a slow game server. Run `python -m benchmarks.surge`."""

import random
import sys
import time

import click

from benchmarks.slow_fleet import workers
from matchmaker import Client, Player, Ticket
from matchmaker_workers.worker import DEFAULT_CONCURRENCY
from tests.servers import Server

_LEAST_SHARE = 0.8
_REPORT_SECONDS = 15


@click.command(context_settings={"show_default": True})
@click.option("--tickets", type=click.IntRange(2, 200_000), default=6_000)
@click.option("--call-seconds", type=click.FloatRange(0.01, 9), default=4.0)
@click.option("--mode", type=click.Choice(["rq", "direct"]), default="rq")
@click.option("--place-within", type=click.FloatRange(0.1, 600), default=60.0)
@click.option("--workers", "count", type=click.IntRange(1, 8), default=1)
def main(tickets: int, call_seconds: float, mode: str, place_within: float, count: int) -> None:
    """Exits with 1 unless every duel is placed, at 80% or more of what the game server allows."""
    matches, capacity = tickets // 2, count * DEFAULT_CONCURRENCY / call_seconds
    with Server() as server, Client(server.url) as client:
        client.apply({"queues": {"duel": {}}, "delivery": {"mode": mode, "place_within": place_within}})
        with workers(server.url, client.realm, call_seconds, DEFAULT_CONCURRENCY, count):
            start = reported = time.monotonic()
            players = [Player(id=f"p{n}", rating=random.randrange(1000, 2000)) for n in range(tickets)]
            client.submit_many([Ticket(queue="duel", players=[player]) for player in players])
            while True:
                (queue,), seconds = client.status().queues, time.monotonic() - start
                if queue.human_matches == matches or seconds > 2 * matches / capacity + place_within:
                    break
                if time.monotonic() - reported > _REPORT_SECONDS:
                    reported = time.monotonic()
                    click.echo(f"{seconds:4.0f} s: {queue.human_matches:,} placed, {queue.waiting:,} waiting")
                time.sleep(0.25)
        violations = client.check().violations
    share = queue.human_matches / seconds / capacity
    click.echo(
        f"{queue.human_matches:,} of {matches:,} matches in {seconds:.0f} s, {share:.0%} of capacity;"
        f" {queue.placement_failures:,} were made again; {len(violations)} violations"
    )
    sys.exit(queue.human_matches < matches or share < _LEAST_SHARE or bool(violations))


if __name__ == "__main__":
    main()
