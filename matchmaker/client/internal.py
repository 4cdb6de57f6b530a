"""`client.internal`: what the package's own workers, server and commands need. Any release may change it."""

from contextlib import AbstractContextManager
from threading import Event
from typing import TYPE_CHECKING, Any, Literal

from matchmaker.client.binding import Asynchronous, Blocking, Deferred, operation
from matchmaker.store.realm import Realm, Settings
from matchmaker.store.redis.async_driver import AsyncDriver
from matchmaker.store.redis.driver import Driver
from matchmaker.store.redis.wakeups import WakeUps

if TYPE_CHECKING:
    import matchmaker.store.audit.trail
    import matchmaker.store.configuration.applying
    import matchmaker.store.console.boards
    import matchmaker.store.console.holds
    import matchmaker.store.console.players
    import matchmaker.store.console.queues
    import matchmaker.store.console.searching
    import matchmaker.store.events.by_ticket
    import matchmaker.store.events.stream
    import matchmaker.store.lobbies.lookup
    import matchmaker.store.lobbies.tokens
    import matchmaker.store.matches.placement
    import matchmaker.store.monitoring.checking
    import matchmaker.store.monitoring.distributions
    import matchmaker.store.monitoring.rule_counts
    import matchmaker.store.monitoring.status
    import matchmaker.store.monitoring.trends
    import matchmaker.store.monitoring.vitals
    import matchmaker.store.ratings.boards
    import matchmaker.store.tickets.player_tokens
    import matchmaker.store.tickets.waiting
else:
    matchmaker = Deferred("matchmaker")


class _Operations:
    take_turn = operation(matchmaker.store.matches.placement.take_turn)
    lease_placements = operation(matchmaker.store.matches.placement.lease_placements)
    begin_attempts = operation(matchmaker.store.matches.placement.begin_attempts)
    end_attempts = operation(matchmaker.store.matches.placement.end_attempts)

    check_in = operation(matchmaker.store.monitoring.status.check_in)
    check_server = operation(matchmaker.store.monitoring.checking.check_server)
    probe = operation(matchmaker.store.monitoring.vitals.probe)
    count_refusals = operation(matchmaker.store.monitoring.status.count_refusals)
    rule_counts = operation(matchmaker.store.monitoring.rule_counts.rule_counts)
    sample = operation(matchmaker.store.monitoring.trends.sample)
    trends_and_rates = operation(matchmaker.store.monitoring.trends.trends_and_rates)
    trends = operation(matchmaker.store.monitoring.trends.trends)
    distributions = operation(matchmaker.store.monitoring.distributions.distributions)

    search = operation(matchmaker.store.console.searching.search)
    standing = operation(matchmaker.store.console.players.standing)
    past = operation(matchmaker.store.console.players.past)
    holds = operation(matchmaker.store.console.holds.holds)
    sharing = operation(matchmaker.store.console.queues.sharing)
    marks = operation(matchmaker.store.console.queues.marks)
    board_page = operation(matchmaker.store.console.boards.board_page)
    refunds_of = operation(matchmaker.store.console.boards.refunds_of)
    ticket_records = operation(matchmaker.store.tickets.waiting.ticket_records)
    latest_entries = operation(matchmaker.store.audit.trail.latest_entries)

    read_token = operation(matchmaker.store.tickets.player_tokens.read_token)
    token_in_force = operation(matchmaker.store.tickets.player_tokens.token_in_force)
    heartbeat_ttl = operation(matchmaker.store.tickets.waiting.heartbeat_ttl)
    read_member_token = operation(matchmaker.store.lobbies.tokens.read_member_token)
    member_as_player = operation(matchmaker.store.lobbies.tokens.member_as_player)
    find_lobby = operation(matchmaker.store.lobbies.lookup.find_lobby)
    count_lobbies = operation(matchmaker.store.lobbies.lookup.count_lobbies)

    apply_if_empty = operation(matchmaker.store.configuration.applying.apply_if_empty)
    is_scratch = operation(matchmaker.store.configuration.applying.is_scratch)
    event_range = operation(matchmaker.store.events.stream.event_range)
    skim_events = operation(matchmaker.store.events.by_ticket.skim_events)
    events_by_id = operation(matchmaker.store.events.by_ticket.events_by_id)
    ticket_created_ms = operation(matchmaker.store.events.by_ticket.ticket_created_ms)
    ratings_of = operation(matchmaker.store.ratings.boards.ratings_of)
    scan_ratings = operation(matchmaker.store.ratings.boards.scan_ratings)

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
