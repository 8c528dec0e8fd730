"""Formats money, effects and vote results as text."""

from __future__ import annotations

from functools import lru_cache

from poc_boardsim.topics import Effects, Lever
from poc_boardsim.view import Minutes, Option

_NAMES: dict[Lever, str] = {
    "cash": "cash {}",
    "burn": "burn {}%",
    "revenue": "revenue {}%",
    "contracts": "yearly revenue {}",
    "share": "market share {} pts",
    "product": "product {} pts",
    "morale": "morale {} pts",
    "investors": "investor confidence {} pts",
    "risk": "regulatory risk {} pts",
    "dilution": "dilution {}%",
    "premium": "price {}% against the company's worth",
}
_ENDINGS = {"acquisition": "Ends the game with a sale.", "ipo": "Ends the game with a listing."}


def money(dollars: float) -> str:
    return f"${dollars / 1e6:,.2f}M" if dollars >= 1e6 else f"${dollars / 1e3:,.0f}k"


def effects_in_words(effects: Effects) -> str:
    return ", ".join(map(_effect, effects, effects.values())) or "no change"


def forecast(option: Option) -> str:
    """Everything the option is expected to do."""
    parts = [f"Now: {effects_in_words(option.now)}."]
    if option.later:
        odds = f", with {option.chance:.0%} chance" if option.chance < 1 else ""
        rounds = f"{option.after} round{'s' * (option.after > 1)}"
        parts.append(f"In {rounds}{odds}: {effects_in_words(option.later)}.")
    return " ".join([*parts, _ENDINGS[option.ends]] if option.ends else parts)


def vote_result(minutes: Minutes) -> str:
    if minutes.winning_decision == minutes.decision:
        return f"The board passed {minutes.decision}."
    return f"The board rejected {minutes.decision} and chose {minutes.winning_decision}."


@lru_cache(maxsize=4096)
def _effect(lever: Lever, amount: float) -> str:
    size = f"${abs(amount):,.10g}k" if lever in ("cash", "contracts") else f"{abs(amount):g}"
    return _NAMES[lever].format(("-" if amount < 0 else "+") + size)
