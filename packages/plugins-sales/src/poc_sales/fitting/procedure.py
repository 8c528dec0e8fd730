"""Fits a profile to recorded conversations, and writes it as a file."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from poc import BadInput
from poc.files import replacing
from poc_sales.calibration.replay import replay_all
from poc_sales.customer.profile import Profile
from poc_sales.fitting import estimates
from poc_sales.fitting.evidence import Evidence
from poc_sales.fitting.haggling import fingerprint
from poc_sales.rules.options import RULES, TEMPLATES
from poc_sales.rules.simulator import SalesSimulator

LEAST_CHATS = 30
_REPLAYS = 1500
"""About how many replays estimate `interest.share`. A small pack is replayed several times."""
_MOST_REPEATS = 4


async def fit_profile(
    simulator: SalesSimulator, chats: Sequence[Evidence], seed: int, *, with_intervals: bool = True
) -> Profile:
    won = sum(chat.won for chat in chats)
    if len(chats) < LEAST_CHATS or won in (0, len(chats)):
        raise BadInput(
            f"A fit needs at least {LEAST_CHATS} conversations with a reply and an outcome, some won and "
            f"some lost. There are {won:,} won and {len(chats) - won:,} lost."
        )
    parts, everyone = estimates.estimators(chats, simulator.population.roles), np.ones(len(chats))
    numbers = estimates.estimate(parts, everyone)
    interested = with_profile(
        simulator, profile_of(numbers | {"interest.share": 1.0}), customer=RULES, voice=TEMPLATES
    )
    repeats = min(_MOST_REPEATS, max(1, _REPLAYS // len(chats)))
    replays, failures = await replay_all(interested, [chat.scenario for chat in chats], seed, repeats)
    if failures:
        raise failures[0]
    parts.append(estimates.interest(chats, [fmean(run.accepted for run in runs) for runs in replays]))
    return profile_of(
        numbers | estimates.estimate(parts[-1:], everyone),
        intervals=estimates.intervals(parts, len(chats), seed) if with_intervals else {},
        fitted_on={"hashes": " ".join(sorted({fingerprint(chat.scenario) for chat in chats}))},
    )


def with_profile(simulator: SalesSimulator, profile: Profile, **options: Any) -> SalesSimulator:
    return SalesSimulator(**(dict(simulator.options) | options | {"profile": profile}))


def profile_of(numbers: estimates.Numbers, **more: Any) -> Profile:
    tables: dict[str, Any] = {"bids": {}}
    for place, value in numbers.items():
        *path, key = place.split(".")
        table = tables
        for name in path:
            table = table.setdefault(name, {})
        table[key] = value
    return Profile.model_validate(tables | more)


def numbers_of(profile: Profile) -> estimates.Numbers:
    def flat(table: dict[str, Any], above: str) -> estimates.Numbers:
        parts = [flat(v, f"{above}{k}.") if isinstance(v, dict) else {above + k: v} for k, v in table.items()]
        return {place: value for part in parts for place, value in part.items()}

    return flat(profile.model_dump(exclude={"format_version"}, exclude_none=True), "")


def write_profile(profile: Profile, path: Path, count: int) -> None:
    """Write the profile as TOML, with each number's meaning above it."""
    lines = [
        f"# Fitted by `poc fit` on {count:,} conversations. Prices and gaps are shares of the list price.",
        f"format_version = {profile.format_version}",
    ]
    explained, heading = set(), ""
    for place, value in numbers_of(profile).items():
        table, key, *rest = place.split(".")
        if table != heading:
            lines += ["", f"[{(heading := table)}]"]
        if (table, key) not in explained:
            explained.add((table, key))
            lines.append(f"# {type(getattr(profile, table)).model_fields[key].description}")
        kept = "" if place in profile.intervals else "  # the default: the conversations show too little"
        lines.append(f"{'.'.join([key, *rest])} = {value}{kept}")
    lines += ["", "# 95% intervals, from resampling the conversations.", "[intervals]"]
    lines += [f'"{place}" = [{low}, {high}]' for place, (low, high) in profile.intervals.items()]
    lines += ["", "# A hash of each conversation, by which `poc calibrate` knows them again.", "[fitted_on]"]
    lines += ['hashes = """', *textwrap.wrap(profile.fitted_on.hashes, 107), '"""', ""]
    with replacing(path) as partial:
        partial.write_text("\n".join(lines), "utf-8")
