#!/usr/bin/env bash
# `poc serve` on port 8443. HOST and PORT (or POC_PORT) change the address, and arguments are passed on.
set -euo pipefail

poc=$(dirname "$0")/../.venv/bin/poc
[ -x "$poc" ] || poc=$(command -v poc) || {
  echo "Strategist is not installed. Run: make serve" >&2
  exit 2
}
exec "$poc" serve --host "${POC_HOST:-${HOST:-127.0.0.1}}" --port "${POC_PORT:-${PORT:-8443}}" "$@"
