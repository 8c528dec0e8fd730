#!/usr/bin/env bash
# Fits the sales customer to the two public corpora and calibrates it on conversations that the fit has not seen.
#   perf/calibration.sh DATA_DIR [--ship]
# With --ship it also rewrites the bundled profiles, from all of the data.
set -euo pipefail

data=$(realpath "$1")
profiles=$(realpath "$(dirname "$0")/../packages/plugins-sales/src/poc_sales/customer/profiles")
cd "$(mktemp -d)"

poc import "$data/craigslist/messages.csv" --outcomes "$data/craigslist/outcomes.csv" --out market \
  --agent seller --customer buyer --price list_price --max-discount 100 --attribute listing
poc import "$data/persuasion-for-good/full_dialog.csv" --outcomes "$data/persuasion-for-good/full_info.csv" \
  --out charity --conversation B2 --role B4 --text Unit --agent 0 --customer 1 --outcome B6 --blank-is-lost \
  --domain donation --price 2 --max-discount 100
if [ "${2:-}" = --ship ]; then
  poc fit market --out "$profiles/craigslist.toml" --overwrite
  poc fit charity --out "$profiles/persuasion-for-good.toml" --overwrite
fi

python - <<'PYTHON'
import json
from pathlib import Path

rows = json.loads(Path("market/scenarios.json").read_text("utf-8"))
listings = [row["attributes"]["listing"] for row in rows]
held_out = {listing for listing in listings if listing.isalnum() and int(listing, 16) % 3 == 0}
for name, is_held_out in (("seen.json", False), ("unseen.json", True)):
    kept = [row for row, listing in zip(rows, listings) if (listing in held_out) == is_held_out]
    Path(name).write_text(json.dumps(kept), "utf-8")
PYTHON
poc fit seen.json --out buyers.toml
poc calibrate unseen.json --option profile=buyers.toml
poc calibrate unseen.json
poc calibrate charity --option profile=persuasion-for-good
poc calibrate charity
