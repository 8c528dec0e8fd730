"""The bundled benchmark packs. The two of the sales domain select from one file of synthetic scenarios."""

from pathlib import Path

MANIFEST = "pack.json"
SCENARIO_FILE = Path(__file__).parent / "v1_scenarios.json"
FOLDERS = [SCENARIO_FILE.with_name(name) for name in ("ecommerce-cart", "insurance-renewal", "retention")]
