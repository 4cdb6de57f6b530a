"""Everything that a client can do. The work is in the store's modules."""

from typing import TYPE_CHECKING

from matchmaker.client.binding import Deferred, operation

if TYPE_CHECKING:
    import matchmaker.store.audit.trail
    import matchmaker.store.configuration.applying
    import matchmaker.store.configuration.history
    import matchmaker.store.configuration.states
    import matchmaker.store.events.groups
    import matchmaker.store.events.stream
    import matchmaker.store.explaining.players
    import matchmaker.store.explaining.tickets
    import matchmaker.store.history.access
    import matchmaker.store.history.looking_up
    import matchmaker.store.ledger.recovery
    import matchmaker.store.lobbies.lookup
    import matchmaker.store.lobbies.members
    import matchmaker.store.lobbies.playing
    import matchmaker.store.lobbies.tokens
    import matchmaker.store.matches.accepting
    import matchmaker.store.matches.moderation
    import matchmaker.store.matches.operations
    import matchmaker.store.matches.reporting
    import matchmaker.store.monitoring.checking
    import matchmaker.store.monitoring.status
    import matchmaker.store.players.erasing
    import matchmaker.store.players.exporting
    import matchmaker.store.players.moderating
    import matchmaker.store.players.state
    import matchmaker.store.ratings.boards
    import matchmaker.store.ratings.editing
    import matchmaker.store.ratings.seasons
    import matchmaker.store.tickets.cancelling
    import matchmaker.store.tickets.player_tokens
    import matchmaker.store.tickets.queue_sizes
    import matchmaker.store.tickets.submitting
    import matchmaker.store.tickets.waiting
    import matchmaker.store.ticks.ticking
else:
    matchmaker = Deferred("matchmaker")


class Operations:
    apply = operation(matchmaker.store.configuration.applying.apply)
    get_config = operation(matchmaker.store.configuration.applying.get_config)
    config_history = operation(matchmaker.store.configuration.history.config_history)
    rollback = operation(matchmaker.store.configuration.applying.rollback)
    pause = operation(matchmaker.store.configuration.states.pause)
    drain = operation(matchmaker.store.configuration.states.drain)
    resume = operation(matchmaker.store.configuration.states.resume)
    clear_queue = operation(matchmaker.store.tickets.cancelling.clear_queue)
    tick = operation(matchmaker.store.ticks.ticking.tick)

    submit = operation(matchmaker.store.tickets.submitting.submit)
    submit_many = operation(matchmaker.store.tickets.submitting.submit_many)
    replace = operation(matchmaker.store.tickets.submitting.replace)
    get_ticket = operation(matchmaker.store.tickets.waiting.get_ticket)
    cancel = operation(matchmaker.store.tickets.cancelling.cancel)
    heartbeat = operation(matchmaker.store.tickets.waiting.heartbeat)
    heartbeat_many = operation(matchmaker.store.tickets.waiting.heartbeat_many)
    wait = operation(matchmaker.store.tickets.waiting.wait)
    issue_token = operation(matchmaker.store.tickets.player_tokens.issue_token)
    explain = operation(matchmaker.store.explaining.tickets.explain)
    explain_player = operation(matchmaker.store.explaining.players.explain_player)
    drop_connection = operation(matchmaker.store.tickets.cancelling.drop_connection)
    get_player = operation(matchmaker.store.players.state.get_player)
    list_tickets = operation(matchmaker.store.tickets.waiting.list_tickets)
    scan_tickets = operation(matchmaker.store.tickets.waiting.scan_tickets)
    queue_size = operation(matchmaker.store.tickets.queue_sizes.queue_size)

    create_lobby = operation(matchmaker.store.lobbies.members.create_lobby)
    join_lobby = operation(matchmaker.store.lobbies.members.join_lobby)
    leave_lobby = operation(matchmaker.store.lobbies.members.leave_lobby)
    set_ready = operation(matchmaker.store.lobbies.members.set_ready)
    update_member = operation(matchmaker.store.lobbies.members.update_member)
    heartbeat_lobby = operation(matchmaker.store.lobbies.members.heartbeat_lobby)
    remove_member = operation(matchmaker.store.lobbies.members.remove_member)
    update_lobby = operation(matchmaker.store.lobbies.members.update_lobby)
    close_lobby = operation(matchmaker.store.lobbies.members.close_lobby)
    get_lobby = operation(matchmaker.store.lobbies.lookup.get_lobby)
    list_lobbies = operation(matchmaker.store.lobbies.lookup.list_lobbies)
    queue_lobby = operation(matchmaker.store.lobbies.playing.queue_lobby)
    start_lobby = operation(matchmaker.store.lobbies.playing.start_lobby)
    issue_lobby_token = operation(matchmaker.store.lobbies.tokens.issue_lobby_token)

    get_match = operation(matchmaker.store.history.looking_up.get_match)
    list_matches = operation(matchmaker.store.matches.moderation.list_matches)
    accept = operation(matchmaker.store.matches.accepting.accept)
    accept_many = operation(matchmaker.store.matches.accepting.accept_many)
    decline = operation(matchmaker.store.matches.accepting.decline)
    assign = operation(matchmaker.store.matches.operations.assign)
    fail_placement = operation(matchmaker.store.matches.operations.fail_placement)
    create_match = operation(matchmaker.store.matches.operations.create_match)

    begin_play = operation(matchmaker.store.matches.operations.begin_play)
    leave = operation(matchmaker.store.matches.operations.leave)
    eliminate = operation(matchmaker.store.matches.operations.eliminate)
    disconnect = operation(matchmaker.store.matches.operations.disconnect)
    reconnect = operation(matchmaker.store.matches.operations.reconnect)
    set_backfill = operation(matchmaker.store.matches.operations.set_backfill)
    flag = operation(matchmaker.store.matches.operations.flag)

    report = operation(matchmaker.store.matches.reporting.report)
    report_many = operation(matchmaker.store.matches.reporting.report_many)
    void = operation(matchmaker.store.matches.operations.void)
    invalidate = operation(matchmaker.store.players.moderating.invalidate)
    correct = operation(matchmaker.store.players.moderating.correct)
    audit_trail = operation(matchmaker.store.audit.trail.audit_trail)
    get_rating = operation(matchmaker.store.ratings.boards.get_rating)
    leaderboard = operation(matchmaker.store.ratings.boards.leaderboard)
    import_ratings = operation(matchmaker.store.ratings.editing.import_ratings)
    adjust_rating = operation(matchmaker.store.ratings.editing.adjust_rating)
    erase_rating = operation(matchmaker.store.ratings.editing.erase_rating)
    start_season = operation(matchmaker.store.ratings.seasons.start_season)

    match_history = operation(matchmaker.store.history.looking_up.match_history)
    match_summaries = operation(matchmaker.store.history.looking_up.match_summaries)
    rating_history = operation(matchmaker.store.history.looking_up.rating_history)
    ticket_history = operation(matchmaker.store.history.looking_up.ticket_history)
    restore_history = operation(matchmaker.store.ledger.recovery.restore_history)
    detach_history = operation(matchmaker.store.history.access.detach_history)
    invalidate_player = operation(matchmaker.store.players.moderating.invalidate_player)
    pardon = operation(matchmaker.store.players.moderating.pardon)
    export_player = operation(matchmaker.store.players.exporting.export_player)
    erase_player = operation(matchmaker.store.players.erasing.erase_player)

    read_events = operation(matchmaker.store.events.stream.read_events)
    consume = operation(matchmaker.store.events.groups.consume)
    acknowledge = operation(matchmaker.store.events.groups.acknowledge)
    drop_group = operation(matchmaker.store.events.groups.drop_group)

    status = operation(matchmaker.store.monitoring.status.status)
    check = operation(matchmaker.store.monitoring.checking.check)
