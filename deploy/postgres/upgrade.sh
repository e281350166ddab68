#!/usr/bin/env bash
# Replaces the servers of compose.yaml one at a time with $COGDIAG_IMAGE, and stops at the first that does not come up.
set -euo pipefail
cd "$(dirname "$0")"

# await SERVER returns once the proxy sends requests to that server, or fails after two minutes.
await() {
  local deadline=$((SECONDS + 120))
  while ((SECONDS < deadline)); do
    if [ "$(curl -sf -o /dev/null -w '%header{Replica}' http://127.0.0.1:8080/readyz)" = "$1" ]; then
      return
    fi
    sleep 0.2
  done
  echo "server $1 is not ready; see: docker compose logs $1" >&2
  return 1
}

for server in a b c; do
  docker compose up --detach --no-deps "$server"
  await "$server"
done
