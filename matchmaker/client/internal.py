"""`client.internal`: what the package's own workers, server and commands need. Any release may change it."""

from contextlib import AbstractContextManager
from threading import Event
from typing import Any, Literal

from matchmaker.client.binding import Asynchronous, Blocking, operation
from matchmaker.store.audit import trail
from matchmaker.store.configuration import applying
from matchmaker.store.console import boards as board_pages
from matchmaker.store.console import holds, players, queues, searching
from matchmaker.store.events import by_ticket, reading
from matchmaker.store.lobbies import tokens as member_tokens
from matchmaker.store.lobbies.reading import count_lobbies, find_lobby
from matchmaker.store.matches import placement
from matchmaker.store.monitoring import checking, distributions, rule_counts, status, trends, vitals
from matchmaker.store.ratings import boards
from matchmaker.store.realm import Realm, Settings
from matchmaker.store.redis.async_driver import AsyncDriver
from matchmaker.store.redis.driver import Driver
from matchmaker.store.redis.wakeups import WakeUps
from matchmaker.store.tickets import player_tokens, waiting


class _Operations:
    take_turn = operation(placement.take_turn)
    lease_placements = operation(placement.lease_placements)
    begin_attempts = operation(placement.begin_attempts)
    end_attempts = operation(placement.end_attempts)

    check_in = operation(status.check_in)
    check_server = operation(checking.check_server)
    probe = operation(vitals.probe)
    count_refusals = operation(status.count_refusals)
    rule_counts = operation(rule_counts.rule_counts)
    sample = operation(trends.sample)
    trends_and_rates = operation(trends.trends_and_rates)
    trends = operation(trends.trends)
    distributions = operation(distributions.distributions)

    search = operation(searching.search)
    standing = operation(players.standing)
    past = operation(players.past)
    holds = operation(holds.holds)
    sharing = operation(queues.sharing)
    marks = operation(queues.marks)
    board_page = operation(board_pages.board_page)
    refunds_of = operation(board_pages.refunds_of)
    ticket_records = operation(waiting.ticket_records)
    latest_entries = operation(trail.latest_entries)

    read_token = operation(player_tokens.read_token)
    token_in_force = operation(player_tokens.token_in_force)
    heartbeat_ttl = operation(waiting.heartbeat_ttl)
    read_member_token = operation(member_tokens.read_member_token)
    member_as_player = operation(member_tokens.member_as_player)
    find_lobby = operation(find_lobby)
    count_lobbies = operation(count_lobbies)

    apply_if_empty = operation(applying.apply_if_empty)
    is_scratch = operation(applying.is_scratch)
    event_range = operation(reading.event_range)
    skim_events = operation(by_ticket.skim_events)
    events_by_id = operation(by_ticket.events_by_id)
    ticket_created_ms = operation(by_ticket.ticket_created_ms)
    ratings_of = operation(boards.ratings_of)
    scan_ratings = operation(boards.scan_ratings)

    def __init__(self, driver: Driver | AsyncDriver, realm: Realm) -> None:
        self._subject = realm
        self._driver: Any = driver

    @property
    def settings(self) -> Settings:
        """The configuration as this client last read it. Asking costs no round trip."""
        return self._subject.settings


class Internal(Blocking, _Operations):
    """`Client.internal`."""

    def wake_for(self, work: Literal["pool", "start"], woken: Event) -> AbstractContextManager[Event]:
        """Sets `woken` when a script has made such work due. It can miss some, so poll as well."""
        return WakeUps.of(self._driver.redis, self._subject.prefix + "meta").listen(work, woken)


class AsyncInternal(Asynchronous, _Operations):
    """`AsyncClient.internal`."""
