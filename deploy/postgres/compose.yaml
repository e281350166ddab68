# Three servers, PostgreSQL and HAProxy on one machine. docs/install.md says how to start and upgrade them.
name: cogdiag

x-server: &server
  image: ${COGDIAG_IMAGE:-cogdiag:0.2.0}
  command: [serve, --addr=:8080, --log-format=json]
  environment:
    COGDIAG_API_KEY: ${COGDIAG_API_KEY:?set it to the admin key}
    COGDIAG_STORE: postgres://cogdiag:${POSTGRES_PASSWORD:?set it to letters and digits}@database/cogdiag
  # A server keeps within its container's memory. Without a limit, each would count on the whole machine's.
  mem_limit: ${COGDIAG_MEMORY:-2g}
  depends_on:
    database: { condition: service_healthy }
  restart: unless-stopped
  # A server leaves the proxy three seconds to notice that it is stopping, and then gives requests under way 20.
  stop_grace_period: 30s
  read_only: true
  # The plugins' sockets are here.
  tmpfs: [/tmp]
  cap_drop: [ALL]

services:
  a: *server
  b: *server
  c: *server

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: cogdiag
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    # Its log would otherwise quote the data of a statement that fails.
    command: [postgres, -c, max_connections=200, -c, log_error_verbosity=terse]
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cogdiag]
      interval: 2s
      retries: 30
    restart: unless-stopped

  proxy:
    image: haproxy:2.8
    environment:
      COGDIAG_LISTEN: ":8080"
      COGDIAG_SERVER_A: a:8080
      COGDIAG_SERVER_B: b:8080
      COGDIAG_SERVER_C: c:8080
    volumes: [./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro]
    ports: ["127.0.0.1:8080:8080"]
    restart: unless-stopped

volumes:
  database:
