# promtool test rules deploy/prometheus/alerts_test.yml
# Each case lists every alert that fires, beside series that must fire none.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one server of two is enough, and none is not
    interval: 1m
    input_series:
      - { series: 'up{job="matchmaker", instance="a"}', values: 0x10 }
      - { series: 'up{job="matchmaker", instance="b"}', values: 1x4 0x5 }
    promql_expr_test:
      - { eval_time: 4m, expr: &firing 'count by (alertname, realm, queue, group, instance) (ALERTS{alertstate="firing"})' }
      - eval_time: 7m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerApiDown"}', value: 1 }

  - name: Redis, workers and ticks
    interval: 1m
    input_series:
      - &scraped { series: 'up{job="matchmaker"}', values: 1x30 }
      - { series: 'matchmaker_redis_up{realm="well"}', values: 1x5 }
      - { series: 'matchmaker_redis_up{realm="cut", instance="a"}', values: 1x5 }
      - { series: 'matchmaker_redis_up{realm="cut", instance="b"}', values: 0x5 }
      - { series: 'matchmaker_workers{realm="well"}', values: 2x5 }
      - { series: 'matchmaker_workers{realm="alone"}', values: 0x5 }
      - { series: 'matchmaker_workers{realm="stalled"}', values: 2x5 }
      - { series: 'matchmaker_last_tick_age_seconds{realm="well"}', values: 1x5 }
      - { series: 'matchmaker_last_tick_age_seconds{realm="alone"}', values: 0+60x5 }
      - { series: 'matchmaker_last_tick_age_seconds{realm="stalled"}', values: 0+60x5 }
    promql_expr_test:
      - eval_time: 5m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerRedisUnreachable", realm="cut"}', value: 1 }
          - { labels: '{alertname="MatchmakerNoWorkers", realm="alone"}', value: 1 }
          - { labels: '{alertname="MatchmakerTicksStalled", realm="stalled"}', value: 1 }

  - name: a stuck queue, but not a paused one, a busy one, or a small one that two servers report
    interval: 1m
    input_series:
      - *scraped
      - { series: 'matchmaker_tickets_waiting{queue="stuck"}', values: 500x10 }
      - { series: 'matchmaker_wait_seconds_count{queue="stuck"}', values: 7x10 }
      - { series: 'matchmaker_queue_state{queue="stuck", state="paused"}', values: 0x10 }
      - { series: 'matchmaker_tickets_waiting{queue="paused"}', values: 500x10 }
      - { series: 'matchmaker_wait_seconds_count{queue="paused"}', values: 7x10 }
      - { series: 'matchmaker_queue_state{queue="paused", state="paused"}', values: 1x10 }
      - { series: 'matchmaker_tickets_waiting{queue="busy"}', values: 500x10 }
      - { series: 'matchmaker_wait_seconds_count{queue="busy", kind="human"}', values: 0+9x10 }
      - { series: 'matchmaker_wait_seconds_count{queue="busy", kind="bot"}', values: 0x10 }
      - { series: 'matchmaker_tickets_waiting{queue="small", instance="a"}', values: 60x10 }
      - { series: 'matchmaker_tickets_waiting{queue="small", instance="b"}', values: 60x10 }
      - { series: 'matchmaker_wait_seconds_count{queue="small"}', values: 7x10 }
    promql_expr_test:
      - eval_time: 10m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerQueueStuck", queue="stuck"}', value: 1 }

  - name: long waits and expiry
    interval: 1m
    input_series:
      - *scraped
      - { series: 'matchmaker_wait_seconds_bucket{queue="slow", kind="human", le="120"}', values: 0+90x20 }
      - { series: 'matchmaker_wait_seconds_bucket{queue="slow", kind="human", le="300"}', values: 0+100x20 }
      - { series: 'matchmaker_wait_seconds_bucket{queue="slow", kind="human", le="+Inf"}', values: 0+100x20 }
      - { series: 'matchmaker_wait_seconds_bucket{queue="well", kind="human", le="120"}', values: 0+97x20 }
      - { series: 'matchmaker_wait_seconds_bucket{queue="well", kind="human", le="300"}', values: 0+100x20 }
      - { series: 'matchmaker_wait_seconds_bucket{queue="well", kind="human", le="+Inf"}', values: 0+100x20 }
      - { series: 'matchmaker_wait_seconds_count{queue="lossy"}', values: 0+100x20 }
      - { series: 'matchmaker_tickets_expired_total{queue="lossy"}', values: 0+30x20 }
      - { series: 'matchmaker_wait_seconds_count{queue="well"}', values: 0+100x20 }
      - { series: 'matchmaker_tickets_expired_total{queue="well", instance="a"}', values: 0+20x20 }
      - { series: 'matchmaker_tickets_expired_total{queue="well", instance="b"}', values: 0+20x20 }
      - { series: 'matchmaker_wait_seconds_count{queue="quiet"}', values: 0x20 }
      - { series: 'matchmaker_tickets_expired_total{queue="quiet"}', values: 0+1x20 }
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerLongWaits", queue="slow"}', value: 1 }
          - { labels: '{alertname="MatchmakerTicketsExpiring", queue="lossy"}', value: 1 }

  - name: failures that go on, but not rare ones or a single burst
    interval: 1m
    input_series:
      - *scraped
      - { series: 'matchmaker_placement_failures_total{queue="down"}', values: 0+5x10 }
      - { series: 'matchmaker_matches_total{queue="down"}', values: 0x10 }
      - { series: 'matchmaker_placement_failures_total{queue="rare"}', values: 0+1x10 }
      - { series: 'matchmaker_matches_total{queue="rare"}', values: 0+100x10 }
      - { series: 'matchmaker_refusals_total{realm="full", code="unavailable"}', values: 0+60x10 }
      - { series: 'matchmaker_refusals_total{realm="burst", code="unavailable"}', values: 0x8 900x1 }
      - { series: 'matchmaker_refusals_total{realm="well", code="invalid"}', values: 0+60x10 }
    promql_expr_test:
      - eval_time: 10m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerPlacementFailing", queue="down"}', value: 1 }
          - { labels: '{alertname="MatchmakerCallsFailing", realm="full"}', value: 1 }

  - name: a shortage of game servers that lasts, but not a brief one
    interval: 1m
    input_series:
      - *scraped
      - { series: 'matchmaker_waiting_for_game_servers{queue="short", region="eu"}', values: 1x5 }
      - { series: 'matchmaker_waiting_for_game_servers{queue="short", region=""}', values: 0x5 }
      - { series: 'matchmaker_waiting_for_game_servers{queue="brief", region=""}', values: 0x3 1 1 }
    promql_expr_test:
      - eval_time: 5m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerWaitingForGameServers", queue="short"}', value: 1 }

  - name: consumers that fall behind, and dropped events
    interval: 1m
    input_series:
      - *scraped
      - { series: 'matchmaker_consumer_lag{group="slow"}', values: 20000x6 }
      - { series: 'matchmaker_consumer_pending{group="silent"}', values: 20000x6 }
      - { series: 'matchmaker_consumer_lag{group="well"}', values: 9000x6 }
      - { series: 'matchmaker_events_dropped_total{realm="now"}', values: 0x5 3 }
      - { series: 'matchmaker_events_dropped_total{realm="long-ago"}', values: 3x6 }
    promql_expr_test:
      - eval_time: 6m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerConsumerBehind", group="slow"}', value: 1 }
          - { labels: '{alertname="MatchmakerConsumerBehind", group="silent"}', value: 1 }
          - { labels: '{alertname="MatchmakerEventsDropped", realm="now"}', value: 1 }

  - name: a history that falls behind
    interval: 1m
    input_series:
      - *scraped
      - { series: 'matchmaker_history_unarchived{realm="slow"}', values: 6000x6 }
      - { series: 'matchmaker_history_unarchived{realm="well"}', values: 400x6 }
      - { series: 'matchmaker_history_overdue{realm="away"}', values: 1x6 }
      - { series: 'matchmaker_history_dropped_total{realm="full"}', values: 0x5 3 }
      - { series: 'matchmaker_history_changes{realm="importing"}', values: 6000x6 }
      - { series: 'matchmaker_behind_history{realm="well"}', values: 0x6 }
      - { series: 'matchmaker_behind_history{realm="restored"}', values: 0x3 1 0x1 }
    promql_expr_test:
      - eval_time: 6m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerRedisBehindHistory", realm="restored"}', value: 1 }
          - { labels: '{alertname="MatchmakerHistoryBehind", realm="importing"}', value: 1 }
          - { labels: '{alertname="MatchmakerHistoryBehind", realm="slow"}', value: 1 }
          - { labels: '{alertname="MatchmakerHistoryBehind", realm="away"}', value: 1 }
          - { labels: '{alertname="MatchmakerHistoryDropped", realm="full"}', value: 1 }

  - name: Redis's memory and disk
    interval: 1m
    input_series:
      - *scraped
      - { series: 'redis_memory_used_bytes{job="redis", instance="full"}', values: 90x3 }
      - { series: 'redis_memory_max_bytes{job="redis", instance="full"}', values: 100x3 }
      - { series: 'redis_memory_used_bytes{job="redis", instance="unlimited"}', values: 90x3 }
      - { series: 'redis_memory_max_bytes{job="redis", instance="unlimited"}', values: 0x3 }
      - { series: 'redis_aof_enabled{job="redis", instance="well"}', values: 1x3 }
      - { series: 'redis_aof_last_write_status{job="redis", instance="well"}', values: 1x3 }
      - { series: 'redis_aof_enabled{job="redis", instance="no-disk"}', values: 1x3 }
      - { series: 'redis_aof_last_write_status{job="redis", instance="no-disk"}', values: 0x3 }
    promql_expr_test:
      - eval_time: 3m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerRedisNearlyFull", instance="full"}', value: 1 }
          - { labels: '{alertname="MatchmakerRedisNotPersisting", instance="no-disk"}', value: 1 }

  - name: what only a process's own metrics can show
    interval: 1m
    input_series:
      - *scraped
      - { series: 'matchmaker_redis_state{realm="well", state="ok"}', values: 1x6 }
      - { series: 'matchmaker_redis_state{realm="well", state="read_only"}', values: 0x5 1 }
      - { series: 'matchmaker_redis_state{realm="well", state="realm_lost"}', values: 0x6 }
      - { series: 'matchmaker_redis_state{realm="disk", state="refusing_writes"}', values: 1x6 }
      - { series: 'matchmaker_server_unavailable_total{realm="disk"}', values: 0+60x6 }
      - { series: 'matchmaker_redis_state{realm="replica", state="read_only"}', values: 1x6 }
      - { series: 'matchmaker_redis_state{realm="wiped", state="realm_lost", instance="old"}', values: 1x6 }
      - { series: 'matchmaker_redis_state{realm="wiped", state="realm_lost", instance="new"}', values: 0x6 }
    promql_expr_test:
      - eval_time: 6m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="MatchmakerRedisRefusesWrites", realm="disk"}', value: 1 }
          - { labels: '{alertname="MatchmakerCallsFailing", realm="disk"}', value: 1 }
          - { labels: '{alertname="MatchmakerRedisRefusesWrites", realm="replica"}', value: 1 }
          - { labels: '{alertname="MatchmakerRealmLost", realm="wiped"}', value: 1 }
