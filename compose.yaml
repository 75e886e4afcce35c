# Put JOBEXPLAIN_SECRET_KEY, POSTGRES_PASSWORD and any other settings in .env first: see docs/installing.md.
name: jobexplain

x-site: &site ./site/etc:/etc/jobexplain:ro # the clusters file and the advice file

x-role: &role
  build: .
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    JOBEXPLAIN_SECRET_KEY: ${JOBEXPLAIN_SECRET_KEY:?set it in .env, to the output of openssl rand -hex 32}
    JOBEXPLAIN_PUBLIC_URL: ${JOBEXPLAIN_PUBLIC_URL:-http://localhost:8000}
    JOBEXPLAIN_BROKER_URL: redis://redis:6379/0
    JOBEXPLAIN_DATABASE_URL: postgres://jobexplain@postgres/jobexplain
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env, to the output of openssl rand -hex 32}
  volumes: [*site]
  # The roles need no order among themselves: they take turns at migrating the database.
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  web:
    <<: *role
    command: [serve, --only, web]
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]

  worker:
    <<: *role
    command: [serve, --only, worker]
    volumes:
      - *site
      - ./site/ssh:/home/jobexplain/.ssh:ro # config, key and known_hosts; no other role reaches a cluster
    healthcheck: { disable: true } # it has no port, and web's check fails when no worker answers

  beat:
    <<: *role
    command: [serve, --only, beat]
    healthcheck: { disable: true }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: jobexplain
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets the database up listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=jobexplain]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # a message only wakes a worker, so none needs keeping
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s
      retries: 20

volumes:
  database:
