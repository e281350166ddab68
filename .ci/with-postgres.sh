#!/usr/bin/env bash
# Runs a command beside a throw-away PostgreSQL, whose URL it gets in COGDIAG_TEST_POSTGRES.
# The cluster has a socket in a private folder and no port, so nobody else can reach it.
set -euo pipefail

PATH=$PATH:$(pg_config --bindir 2>/dev/null || printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
if ! command -v initdb >/dev/null; then
  echo "PostgreSQL's initdb is not on PATH; install PostgreSQL 14 or later" >&2
  exit 1
fi

dir=$(mktemp -d)
owner=()
if ((EUID == 0)); then # PostgreSQL refuses to run as root.
  chown nobody "$dir"
  owner=(runuser -u nobody --)
fi
as_owner() { (cd "$dir" && ${owner[@]+"${owner[@]}"} "$(command -v "$1")" "${@:2}" >/dev/null); }
trap 'as_owner pg_ctl stop --pgdata data --mode immediate; rm -rf "$dir"' EXIT

as_owner initdb --pgdata data --username cogdiag --auth trust --encoding UTF8 --no-locale --no-sync
as_owner pg_ctl start --pgdata data --log log --wait \
  --options "-c listen_addresses= -c unix_socket_directories=$dir -c port=5432 -c max_connections=300 ${POSTGRES_OPTIONS-}"

COGDIAG_TEST_POSTGRES="postgres://cogdiag@/postgres?host=$dir&port=5432" "$@"
