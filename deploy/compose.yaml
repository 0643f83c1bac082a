# Signaldesk with FreshRSS and PostgreSQL. It reads .env beside it; see env.example and docs/deploy.md.
name: signaldesk

x-node: &node
  build: ..
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    # Apart from the address, in which a password's punctuation would have to be escaped.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    SIGNALDESK_DATABASE_URL: postgresql://signaldesk@postgres/signaldesk
    SIGNALDESK_SECRET_KEY: ${SIGNALDESK_SECRET_KEY:?set it in deploy/.env}
    SIGNALDESK_TOKEN: ${SIGNALDESK_TOKEN:?set it in deploy/.env}
    SIGNALDESK_TIMEZONE: ${SIGNALDESK_TIMEZONE:?set it in deploy/.env}
    FRESHRSS_API_BASE_URL: http://freshrss/api/greader.php
    FRESHRSS_USERNAME: admin
    # Given even if empty, so that the console does not save a model into a home that the workers cannot see.
    LLM_API_URL: ${LLM_API_URL:-}
  depends_on:
    postgres:
      condition: service_healthy

services:
  serve:
    <<: *node
    ports:
      - 127.0.0.1:8790:8790
    volumes:
      - home:/data
      - &configs configs:/data/configs
      - &prompts prompts:/data/outputs/prompts

  worker:
    <<: *node
    command: worker
    # The image's check asks the HTTP server, which a worker lacks.
    healthcheck:
      disable: true
    volumes:
      - /data # with no name, so that each worker gets a home of its own
      - *configs
      - *prompts

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: signaldesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the first start's temporary server already answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, signaldesk]
      interval: 5s
      start_period: 60s

  freshrss:
    image: freshrss/freshrss:1
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:80
    environment:
      TZ: ${SIGNALDESK_TIMEZONE:?set it in deploy/.env}
      CRON_MIN: 3,33
      # Both are used at the first start only.
      FRESHRSS_INSTALL: --default-user admin --api-enabled
      FRESHRSS_USER: >-
        --user admin
        --password ${FRESHRSS_WEB_PASSWORD:?set it in deploy/.env}
        --api-password ${FRESHRSS_API_PASSWORD:?set it in deploy/.env}
    volumes:
      - freshrss:/var/www/FreshRSS/data

volumes:
  home:
  configs:
  prompts:
  postgres:
  freshrss:
