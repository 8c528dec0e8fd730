#!/usr/bin/env bash
# Runs tests against the oldest version of each direct dependency that the packages allow, extras included.
# Run `make test` once before, for uv. Without pytest arguments it takes a quick subset.
set -euo pipefail

if [ $# -eq 0 ]; then
  echo "usage: $0 DIR [PYTEST ARGUMENTS]    DIR gets the environment" >&2
  exit 2
fi
mkdir -p "$1"
env=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
uv=.venv/bin/uv

sources=()
for package in packages/*; do
  sources+=(--requirements "$package/pyproject.toml" --editable "$package")
done
$uv venv --quiet --allow-existing --python .venv/bin/python "$env"
$uv pip install --quiet --python "$env" --upgrade --resolution lowest-direct --all-extras "${sources[@]}"
$uv pip freeze --quiet --python "$env" --exclude-editable >"$env/lowest.txt"
# The test tools come second, so that they cannot raise a version.
$uv pip install --quiet --python "$env" --constraint "$env/lowest.txt" \
  hatchling hypothesis openpyxl pip psutil pytest pytest-asyncio pytest-socket
echo "The versions are in $env/lowest.txt."

[ $# -gt 0 ] || set -- tests/core/test_misreads.py tests/core/training/test_environments.py tests/core/report/test_report.py \
  tests/server/test_episodes.py tests/sales/test_currencies.py \
  tests/sales/test_importing.py tests/stored
exec "$env/bin/python" -m pytest "$@"
