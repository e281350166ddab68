#!/usr/bin/env bash
# Installs cogdiag both ways, from this machine's archive in dist/ and from a clone of the last commit, and uses each
# as a newcomer would: outside the checkout, with an empty home folder. make test-install runs it.
set -euo pipefail
version=$1
checkout=$(cd "$(dirname "$0")/.." && pwd)
wheel=cogdiag-$version-py3-none-any.whl
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR
set -E

# use PREFIX WHEEL does the main job in a new folder, by command and then from Python.
use() {
  local prefix=$1 url
  cd "$(mktemp -d "$work/use.XXXXXX")"
  "$PYTHON" -m venv venv
  venv/bin/pip install -q --disable-pip-version-check --no-compile "$2"
  local user=(env -i HOME="$PWD" PATH="$prefix/bin" COGDIAG_API_KEY=test)

  [[ $("${user[@]}" cogdiag --version) == "cogdiag version $version "* ]]
  "${user[@]}" cogdiag simulate school --students 60 --exercises 30 --concepts 4
  "${user[@]}" cogdiag train school --out school.model
  "${user[@]}" cogdiag diagnose school.model school --format csv >diagnosis.csv
  "${user[@]}" cogdiag plugin list --format json >plugins.json
  for source in "$checkout"/plugins/*/main.go; do
    grep -qF "$prefix/bin/cogdiag-plugin-$(basename "$(dirname "$source")")" plugins.json
  done
  # shellcheck disable=SC2016 # fish expands it.
  [[ $("${user[@]}" "$(command -v fish)" -c 'source $argv; complete -C "cogdiag train --model sim"' \
    "$prefix/share/fish/vendor_completions.d/cogdiag.fish") == simplecd* ]]

  "${user[@]}" cogdiag serve --addr 127.0.0.1:0 --stateless --load maths=school.model 2>server.log &
  server=$!
  until url=$(grep -so 'http://.*' server.log); do
    kill -0 "$server"
    sleep 0.1
  done
  "${user[@]}" venv/bin/python - "$url" <<'PYTHON'
import sys

import pandas as pd

import cogdiag.plugin
from cogdiag.client import Client

responses = pd.read_csv("school/responses.csv", dtype={"student": str, "exercise": str})
served = Client(sys.argv[1]).diagnose_responses("maths", responses).set_index(["student", "concept"])
written = pd.read_csv("diagnosis.csv", index_col=["student", "concept"])
assert len(served) == len(written) == 60 * 4
assert (served.expected_score - written.expected_score).abs().max(skipna=False) < 1e-5
PYTHON
  kill "$server"
  wait "$server"
  server=
}

echo "From the archive"
(cd "$checkout/dist" && shasum -a 256 -c SHA256SUMS)
name=cogdiag-$version-$(go env GOOS)-$(go env GOARCH)
tar -xzf "$checkout/dist/$name.tar.gz" -C "$work"
use "$work/$name" "$work/$name/share/cogdiag/$wheel"

echo "From a clone"
git clone -q "file://$checkout" "$work/clone"
where=(DESTDIR="$work/staged root" PREFIX=/opt/cogdiag)
make -s -C "$work/clone" install wheel "${where[@]}"
mv "$work/clone" "$work/moved" # Nothing that is installed may lead back to its source.
use "$work/staged root/opt/cogdiag" "$work/moved/dist/$wheel"
make -s -C "$work/moved" uninstall "${where[@]}"
[ -z "$(find "$work/staged root" -type f)" ]
echo "Both installations work."
