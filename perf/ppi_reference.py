"""Writes what ppi-python answers on seeded samples, for tests/core/stats/test_corrected.py.

It needs `pip install ppi-python`, which is too heavy for the test environment, and nothing of Strategist.

    python perf/ppi_reference.py > tests/core/stats/ppi_reference.json
"""

import json
from importlib.metadata import version
from typing import Any

import numpy as np
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate  # type: ignore[import-not-found]

# Name, scenarios, labelled scenarios, the judge's chance of a mistake in each arm, and repeats.
CASES = [
    ("rate, good judge", 300, 60, [0.05], 1),
    ("rate, useless judge", 200, 40, [0.5], 1),
    ("rate, contrary judge", 200, 40, [0.9], 1),
    ("rate, most labelled", 80, 70, [0.1], 1),
    ("rate, four repeats", 150, 30, [0.1], 4),
    ("difference, good judge", 300, 80, [0.03, 0.03], 1),
    ("difference, uneven judge", 250, 50, [0.02, 0.2], 1),
]


def case(rng: Any, name: str, scenarios: int, labelled: int, mistakes: list[float], repeats: int) -> Any:
    """Each arm's answers as strings of 0 and 1. The first scenarios' first repeats are labelled."""
    arms, y, y_hat, unlabelled = [], 0, 0, 0
    for sign, mistake in zip([-1, 1][-len(mistakes) :], mistakes, strict=True):
        truth = rng.random((scenarios, repeats)) < 0.4
        judged = truth ^ (rng.random(truth.shape) < mistake)
        arms.append(
            {
                "judged": " ".join("".join(map(str, row)) for row in judged.T.astype(int)),
                "labels": "".join(map(str, truth[:labelled, 0].astype(int))),
            }
        )
        y, y_hat = y + sign * 1.0 * truth[:labelled, 0], y_hat + sign * 1.0 * judged[:labelled, 0]
        unlabelled = unlabelled + sign * judged[labelled:].mean(axis=1)
    ci = [float(end[0]) for end in ppi_mean_ci(y, y_hat, unlabelled, alpha=0.05)]
    return {
        "name": name,
        "arms": arms,
        "mean": float(ppi_mean_pointestimate(y, y_hat, unlabelled)[0]),
        "ci": ci,
    }


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    cases = [case(rng, *settings) for settings in CASES]
    print(json.dumps({"ppi_python": version("ppi-python"), "cases": cases}, indent=1))
