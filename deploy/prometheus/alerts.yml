# Every server reports the whole realm, so these take `max` over instances, never `sum`.
# docs/monitoring.md has a runbook entry for each alert, and alerts_test.yml tests them.
groups:
  - name: matchmaker
    rules:
      - alert: MatchmakerApiDown
        expr: absent(up{job="matchmaker"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No API server can be scraped.
          runbook: docs/monitoring.md#matchmakerapidown

      - alert: MatchmakerRedisUnreachable
        expr: min by (realm) (matchmaker_redis_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A server or a worker cannot read the realm from Redis.
          runbook: docs/monitoring.md#matchmakerredisunreachable

      - alert: MatchmakerRedisRefusesWrites
        expr: max by (realm, state) (matchmaker_redis_state{state=~"read_only|refusing_writes|full"}) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Redis answers, but takes no new tickets.
          runbook: docs/monitoring.md#matchmakerredisrefuseswrites

      - alert: MatchmakerRealmLost
        expr: max by (realm) (matchmaker_redis_state{state="realm_lost"}) == 1
        labels: { severity: critical }
        annotations:
          summary: The realm was configured, and is gone from Redis.
          runbook: docs/monitoring.md#matchmakerrealmlost

      - alert: MatchmakerNoWorkers
        expr: max by (realm) (matchmaker_workers) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No worker is running.
          runbook: docs/monitoring.md#matchmakernoworkers

      - alert: MatchmakerTicksStalled
        expr: >
          max by (realm) (matchmaker_last_tick_age_seconds) > 30
          and max by (realm) (matchmaker_workers) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Workers check in, but none ticks.
          runbook: docs/monitoring.md#matchmakerticksstalled

      - alert: MatchmakerQueueStuck
        expr: >
          max by (realm, queue) (matchmaker_tickets_waiting) >= 100
          and max by (realm, queue) (rate(matchmaker_wait_seconds_count[5m])) == 0
          unless max by (realm, queue) (matchmaker_queue_state{state="paused"}) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Many tickets wait, and none is matched.
          runbook: docs/monitoring.md#matchmakerqueuestuck

      - alert: MatchmakerLongWaits
        expr: >
          histogram_quantile(0.95,
            max by (realm, queue, le) (rate(matchmaker_wait_seconds_bucket{kind="human"}[10m]))) > 120
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of matched tickets waited more than two minutes.
          runbook: docs/monitoring.md#matchmakerlongwaits

      # A quarter of the tickets matched is a fifth of both. The last line spares a nearly empty queue.
      - alert: MatchmakerTicketsExpiring
        expr: >
          max by (realm, queue) (rate(matchmaker_tickets_expired_total[10m]))
          > 0.25 * sum by (realm, queue) (max by (realm, queue, kind) (rate(matchmaker_wait_seconds_count[10m])))
          and max by (realm, queue) (increase(matchmaker_tickets_expired_total[10m])) > 20
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of tickets expire instead of matching.
          runbook: docs/monitoring.md#matchmakerticketsexpiring

      - alert: MatchmakerPlacementFailing
        expr: >
          max by (realm, queue) (rate(matchmaker_placement_failures_total[5m]))
          > 0.05 * sum by (realm, queue) (max by (realm, queue, kind) (rate(matchmaker_matches_total[5m])))
        for: 6m
        labels: { severity: critical }
        annotations:
          summary: More than one match fails to get a game server for every twenty that start.
          runbook: docs/monitoring.md#matchmakerplacementfailing

      - alert: MatchmakerWaitingForGameServers
        expr: max by (realm, queue, region) (matchmaker_waiting_for_game_servers) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Players are waiting for game servers, and new matches are held back.
          runbook: docs/monitoring.md#matchmakerwaitingforgameservers

      - alert: MatchmakerCallsFailing
        # The realm's own count stands still while Redis refuses writes.
        expr: >
          max by (realm) (rate(matchmaker_refusals_total{code="unavailable"}[2m])) > 0.1
          or sum by (realm) (rate(matchmaker_server_unavailable_total[2m])) > 0.1
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: The API keeps answering 503.
          runbook: docs/monitoring.md#matchmakercallsfailing

      - alert: MatchmakerConsumerBehind
        expr: >
          max by (realm, group) (matchmaker_consumer_lag) > 10000
          or max by (realm, group) (matchmaker_consumer_pending) > 10000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A consumer group is over 10,000 events behind.
          runbook: docs/monitoring.md#matchmakerconsumerbehind

      - alert: MatchmakerEventsDropped
        expr: max by (realm) (increase(matchmaker_events_dropped_total[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Events were dropped before every consumer group had them.
          runbook: docs/monitoring.md#matchmakereventsdropped

      - alert: MatchmakerRedisBehindHistory
        expr: max by (realm) (max_over_time(matchmaker_behind_history[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Redis has lost changes that its history has, and is being rolled forward.
          runbook: docs/monitoring.md#matchmakerredisbehindhistory

      - alert: MatchmakerHistoryBehind
        expr: >-
          max by (realm) (matchmaker_history_unarchived) > 5000
          or max by (realm) (matchmaker_history_changes) > 5000
          or max by (realm) (matchmaker_history_overdue) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Ended matches pile up in Redis, because the history does not take them.
          runbook: docs/monitoring.md#matchmakerhistorybehind

      - alert: MatchmakerHistoryDropped
        expr: max by (realm) (increase(matchmaker_history_dropped_total[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Matches were purged before the history had them.
          runbook: docs/monitoring.md#matchmakerhistorydropped

  # These need redis_exporter.
  - name: matchmaker-redis
    rules:
      - alert: MatchmakerRedisNearlyFull
        expr: redis_memory_used_bytes{job="redis"} / (redis_memory_max_bytes{job="redis"} > 0) > 0.85
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Redis is over 85% of maxmemory, at which it refuses new tickets.
          runbook: docs/monitoring.md#matchmakerredisnearlyfull

      - alert: MatchmakerRedisNotPersisting
        expr: redis_aof_enabled{job="redis"} * redis_aof_last_write_status{job="redis"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Redis is not writing its append-only file.
          runbook: docs/monitoring.md#matchmakerredisnotpersisting
