"""Everything that a client can do. The work is in the store's modules."""

from matchmaker.client.binding import operation
from matchmaker.store import (
    checking,
    configuring,
    distributions,
    events,
    explaining,
    joining,
    matches,
    moderation,
    placement,
    ratings,
    reporting,
    tickets,
    ticking,
    trends,
)


class Operations:
    apply = operation(configuring.apply)
    get_config = operation(configuring.get_config)
    pause = operation(configuring.pause)
    drain = operation(configuring.drain)
    resume = operation(configuring.resume)
    tick = operation(ticking.tick)

    submit = operation(joining.submit)
    submit_many = operation(joining.submit_many)
    replace = operation(joining.replace)
    get_ticket = operation(tickets.get_ticket)
    cancel = operation(tickets.cancel)
    heartbeat = operation(tickets.heartbeat)
    wait = operation(tickets.wait)
    explain = operation(explaining.explain)
    drop_connection = operation(tickets.drop_connection)
    get_player = operation(tickets.get_player)
    list_tickets = operation(tickets.list_tickets)
    scan_tickets = operation(tickets.scan_tickets)

    get_match = operation(matches.get_match)
    list_matches = operation(moderation.list_matches)
    accept = operation(matches.accept)
    decline = operation(matches.decline)
    assign = operation(matches.assign)
    fail_placement = operation(matches.fail_placement)
    create_match = operation(matches.create_match)

    begin_play = operation(matches.begin_play)
    leave = operation(matches.leave)
    disconnect = operation(matches.disconnect)
    reconnect = operation(matches.reconnect)
    set_backfill = operation(matches.set_backfill)
    flag = operation(matches.flag)

    report = operation(matches.report)
    void = operation(matches.void)
    invalidate = operation(matches.invalidate)
    audit_trail = operation(moderation.audit_trail)
    get_rating = operation(ratings.get_rating)
    leaderboard = operation(ratings.leaderboard)
    import_ratings = operation(ratings.import_ratings)
    erase_rating = operation(ratings.erase_rating)

    read_events = operation(events.read_events)
    consume = operation(events.consume)
    acknowledge = operation(events.acknowledge)
    drop_group = operation(events.drop_group)

    status = operation(reporting.status)
    check = operation(checking.check)

    # For the package's own workers and server. These may change in any release.
    _lease_placements = operation(placement.lease_placements)
    _begin_attempts = operation(placement.begin_attempts)
    _end_attempts = operation(placement.end_attempts)
    _check_server = operation(checking.check_server)
    _event_range = operation(events.event_range)
    _scan_ratings = operation(ratings.scan_ratings)
    _check_in = operation(reporting.check_in)
    _sample = operation(trends.sample)
    _trends = operation(trends.trends)
    _distributions = operation(distributions.distributions)
    _count_refusals = operation(reporting.count_refusals)
    _apply_if_empty = operation(configuring.apply_if_empty)
