# Redis, PostgreSQL, workers and the API on one machine. docs/deployment.md has more.
#
#   echo "MATCHMAKER_API_KEY=$(openssl rand -hex 32)" >> .env
#   echo "MATCHMAKER_READ_ONLY_KEY=$(openssl rand -hex 32)" >> .env
#   docker compose up -d --scale worker=4
#   docker compose --profile monitoring up -d
name: matchmaker

x-matchmaker: &matchmaker
  build: { context: ., dockerfile: deploy/Dockerfile }
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Nothing has a depends_on: each waits for Redis by itself, so the service can be dropped for another server.
  restart: unless-stopped

x-realm: &realm
  MATCHMAKER_REDIS_URL: &redis-url ${MATCHMAKER_REDIS_URL:-redis://redis:6379/0}
  MATCHMAKER_REALM: ${MATCHMAKER_REALM:-default}
  # Set it to nothing for no history.
  MATCHMAKER_HISTORY_URL: ${MATCHMAKER_HISTORY_URL-postgresql://postgres@postgres/matchmaker}
  # Compose passes on only the variables that a service lists.
  MATCHMAKER_SECRET:

services:
  redis:
    image: redis:8.2-alpine
    # It has no password: only this project's containers and this machine's loopback reach it.
    command: [redis-server, /etc/redis/redis.conf, --bind, 0.0.0.0, --protected-mode, "no"]
    volumes:
      - ./deploy/redis.conf:/etc/redis/redis.conf:ro
      - redis:/data
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      start_period: 2m
    restart: unless-stopped

  # The history. Nothing waits for it, since matching goes on while it is away.
  postgres:
    image: postgres:17-alpine
    # It has no password, and no port on this machine: only this project's containers reach it.
    environment:
      POSTGRES_DB: matchmaker
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U postgres
      interval: 10s
    restart: unless-stopped

  # Applies the configuration and exits. After editing the file: docker compose run --rm apply
  apply:
    <<: *matchmaker
    command: [apply, /etc/matchmaker/matchmaker.toml]
    environment: *realm
    volumes: ["${MATCHMAKER_CONFIG:-./deploy/matchmaker.toml}:/etc/matchmaker/matchmaker.toml:ro"]
    # Redis may still be starting, or loading its data.
    restart: on-failure:15

  worker:
    <<: *matchmaker
    command: [worker, --alive-file, /tmp/alive]
    environment:
      <<: *realm
      MATCHMAKER_METRICS_HOST: 0.0.0.0
      MATCHMAKER_METRICS_PORT: 9100
      MATCHMAKER_GAME_SERVER:
      MATCHMAKER_WEBHOOK_SECRET:
      MATCHMAKER_AGONES:
      MATCHMAKER_CONCURRENCY:
      MATCHMAKER_RQ_URL:
      MATCHMAKER_LOG_LEVEL:
    deploy: { replicas: 2 }
    healthcheck:
      test: find /tmp/alive -mmin -1 | grep -q .
      interval: 10s
    stop_grace_period: 30s

  # Without a key it refuses to start, and its log says so.
  api:
    <<: *matchmaker
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *realm
      MATCHMAKER_API_KEY:
      MATCHMAKER_PLATFORM_KEY:
      MATCHMAKER_GAME_SERVER_KEY:
      MATCHMAKER_MODERATOR_KEY:
      MATCHMAKER_READ_ONLY_KEY:
      MATCHMAKER_ALLOWED_ORIGINS:
    ports: ["127.0.0.1:${API_PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    secrets: [read_only_key]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  redis-exporter:
    profiles: [monitoring]
    image: oliver006/redis_exporter:v1.67.0
    environment:
      REDIS_ADDR: *redis-url
    restart: unless-stopped

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    # Anybody on this machine may look, and there is no account, so there is no default password.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/matchmaker.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

  # It has no password, so its port must stay on loopback. --json is the format of our jobs.
  rq-dashboard:
    <<: *matchmaker
    profiles: [monitoring]
    build: { context: ., dockerfile: deploy/Dockerfile, target: rq-dashboard }
    command: [--json, --disable-delete, --bind, 0.0.0.0, --port, "9181", --redis-url, *redis-url]
    ports: ["127.0.0.1:9181:9181"]

secrets:
  read_only_key:
    environment: MATCHMAKER_READ_ONLY_KEY

volumes:
  redis:
  postgres:
  prometheus:
