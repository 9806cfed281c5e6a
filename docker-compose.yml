# First run docker/make-env, then: docker compose up -d --build
# docs/operations.md has the rest.
name: occupancy

x-logging: &logging
  driver: json-file
  options: {max-size: 10m, max-file: "3"}

x-environment: &environment
  OCCUPANCY_DATABASE_URL: postgresql://occupancy@database/occupancy
  # Apart from the URL, so that it may hold any character.
  PGPASSWORD: ${POSTGRES_PASSWORD:?run docker/make-env, which writes it to .env}

x-occupancy: &occupancy
  build: {context: ., dockerfile: docker/Dockerfile}
  env_file: [{path: .env, required: false}]
  environment: *environment
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  logging: *logging
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    migrate: {condition: service_completed_successfully}

services:
  database:
    image: docker.io/library/postgres:17-alpine
    environment:
      POSTGRES_USER: occupancy
      POSTGRES_DB: occupancy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/make-env, which writes it to .env}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [storage]
    logging: *logging
    restart: unless-stopped
    stop_grace_period: 60s
    healthcheck:
      # Over TCP: while the database is first being made, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=occupancy]
      interval: 5s
      retries: 24

  migrate:
    <<: *occupancy
    command: [migrate]
    networks: [storage]
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      database: {condition: service_healthy}

  api:
    <<: *occupancy
    command: [serve, --host, 0.0.0.0, --no-worker]
    environment:
      <<: *environment
      OCCUPANCY_API_KEY: ${OCCUPANCY_API_KEY:?run docker/make-env, which writes it to .env}
    networks: [default, storage]
    ports: ["${OCCUPANCY_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python3, -IS, /opt/occupancy/healthcheck.py]
      interval: 15s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *occupancy
    command: [worker, --heartbeat-file, /tmp/heartbeat]
    cpu_shares: 128 # answers come first, and niceness counts only within one container
    networks: [storage]
    healthcheck:
      test: [CMD-SHELL, "find /tmp/heartbeat -newermt '30 seconds ago' | grep -q ."]
      interval: 15s
      timeout: 10s
      start_period: 60s

networks:
  storage: {internal: true}

volumes:
  database:
  data:
