"""Everything that a client can do. The work is in the store's modules."""

from matchmaker.client.binding import operation
from matchmaker.store.audit import trail
from matchmaker.store.configuration import applying, history, states
from matchmaker.store.events import groups, reading
from matchmaker.store.explaining.players import explain_player
from matchmaker.store.explaining.tickets import explain
from matchmaker.store.history import access, looking_up
from matchmaker.store.ledger import recovery
from matchmaker.store.lobbies import members, playing
from matchmaker.store.lobbies import reading as lobbies
from matchmaker.store.lobbies.tokens import issue_lobby_token
from matchmaker.store.matches import accepting, moderation
from matchmaker.store.matches import operations as matches
from matchmaker.store.matches import reporting as results
from matchmaker.store.monitoring import checking
from matchmaker.store.monitoring import status as reporting
from matchmaker.store.players import erasing, exporting, moderating, state
from matchmaker.store.ratings import boards, editing, seasons
from matchmaker.store.tickets import cancelling, player_tokens, queue_sizes, submitting, waiting
from matchmaker.store.ticks import ticking


class Operations:
    apply = operation(applying.apply)
    get_config = operation(applying.get_config)
    config_history = operation(history.config_history)
    rollback = operation(applying.rollback)
    pause = operation(states.pause)
    drain = operation(states.drain)
    resume = operation(states.resume)
    clear_queue = operation(cancelling.clear_queue)
    tick = operation(ticking.tick)

    submit = operation(submitting.submit)
    submit_many = operation(submitting.submit_many)
    replace = operation(submitting.replace)
    get_ticket = operation(waiting.get_ticket)
    cancel = operation(cancelling.cancel)
    heartbeat = operation(waiting.heartbeat)
    heartbeat_many = operation(waiting.heartbeat_many)
    wait = operation(waiting.wait)
    issue_token = operation(player_tokens.issue_token)
    explain = operation(explain)
    explain_player = operation(explain_player)
    drop_connection = operation(cancelling.drop_connection)
    get_player = operation(state.get_player)
    list_tickets = operation(waiting.list_tickets)
    scan_tickets = operation(waiting.scan_tickets)
    queue_size = operation(queue_sizes.queue_size)

    create_lobby = operation(members.create_lobby)
    join_lobby = operation(members.join_lobby)
    leave_lobby = operation(members.leave_lobby)
    set_ready = operation(members.set_ready)
    update_member = operation(members.update_member)
    heartbeat_lobby = operation(members.heartbeat_lobby)
    remove_member = operation(members.remove_member)
    update_lobby = operation(members.update_lobby)
    close_lobby = operation(members.close_lobby)
    get_lobby = operation(lobbies.get_lobby)
    list_lobbies = operation(lobbies.list_lobbies)
    queue_lobby = operation(playing.queue_lobby)
    start_lobby = operation(playing.start_lobby)
    issue_lobby_token = operation(issue_lobby_token)

    get_match = operation(looking_up.get_match)
    list_matches = operation(moderation.list_matches)
    accept = operation(accepting.accept)
    accept_many = operation(accepting.accept_many)
    decline = operation(accepting.decline)
    assign = operation(matches.assign)
    fail_placement = operation(matches.fail_placement)
    create_match = operation(matches.create_match)

    begin_play = operation(matches.begin_play)
    leave = operation(matches.leave)
    eliminate = operation(matches.eliminate)
    disconnect = operation(matches.disconnect)
    reconnect = operation(matches.reconnect)
    set_backfill = operation(matches.set_backfill)
    flag = operation(matches.flag)

    report = operation(results.report)
    report_many = operation(results.report_many)
    void = operation(matches.void)
    invalidate = operation(moderating.invalidate)
    correct = operation(moderating.correct)
    audit_trail = operation(trail.audit_trail)
    get_rating = operation(boards.get_rating)
    leaderboard = operation(boards.leaderboard)
    import_ratings = operation(editing.import_ratings)
    adjust_rating = operation(editing.adjust_rating)
    erase_rating = operation(editing.erase_rating)
    start_season = operation(seasons.start_season)

    match_history = operation(looking_up.match_history)
    match_summaries = operation(looking_up.match_summaries)
    rating_history = operation(looking_up.rating_history)
    ticket_history = operation(looking_up.ticket_history)
    restore_history = operation(recovery.restore_history)
    detach_history = operation(access.detach_history)
    invalidate_player = operation(moderating.invalidate_player)
    pardon = operation(moderating.pardon)
    export_player = operation(exporting.export_player)
    erase_player = operation(erasing.erase_player)

    read_events = operation(reading.read_events)
    consume = operation(groups.consume)
    acknowledge = operation(groups.acknowledge)
    drop_group = operation(groups.drop_group)

    status = operation(reporting.status)
    check = operation(checking.check)
