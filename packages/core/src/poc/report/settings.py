"""The settings that a report states: the seed, the seat, the repeats and the simulator's options."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from poc.errors import BadInput
from poc.files.printable import line
from poc.store.config_diff import short_form
from poc.store.result import Score, read_result

if TYPE_CHECKING:
    from poc.report.wording import Wording


def stored_config(scores: Iterable[Score]) -> Mapping[str, Any]:
    """What an arm was played with, going by its first finished result. Empty if the results do not say."""
    first = min(scores, key=lambda score: score.outcome == "error", default=None)
    with suppress(BadInput):
        if first and first.path and isinstance(config := read_result(first.path).get("config"), dict):
            return config
    return {}


def settings_of(scores: Iterable[Score], config: Mapping[str, Any]) -> dict[str, Any]:
    """One arm's settings, with None for what is not known."""
    others, options = config.get("others") or {}, config.get("options") or {}
    return {
        "seed": config.get("seed"),
        "seat": config.get("seat") or next((score.seat for score in scores if score.seat), None),
        "model": config.get("model"),
        "others": {seat: other.get("id") for seat, other in others.items() if isinstance(other, dict)},
        "options": {name: short_form(value) for name, value in options.items()},
    }


def sentence(by_arm: Mapping[str, Mapping[str, Any]], say: Wording | None = None) -> str:
    """The settings that all arms share, and then those in which they differ."""
    shared, own_by_arm = shared_and_own(by_arm, say)
    groups: dict[str, list[str]] = {}
    for arm, own in own_by_arm.items():
        if own:
            groups.setdefault(own, []).append(line(arm, 80))
    parts = [shared, *(f"for {', '.join(arms)}: {own}" for own, arms in groups.items())]
    return line(f"Settings: {'; '.join(filter(None, parts))}.") if any(parts) else ""


def shared_and_own(
    by_name: Mapping[str, Mapping[str, Any]], say: Wording | None = None
) -> tuple[str, dict[str, str]]:
    """In words, the settings that all have in common, and the rest of each one's.

    Options are written as on the command line, unless `say` words them for a page.
    """
    phrases = {name: _phrases(settings, say) for name, settings in by_name.items()}
    shared = [
        phrase for phrase in next(iter(phrases.values()), []) if all(phrase in p for p in phrases.values())
    ]
    own = {
        name: ", ".join(phrase for phrase in said if phrase not in shared) for name, said in phrases.items()
    }
    return ", ".join(shared), own


def _phrases(settings: Mapping[str, Any], say: Wording | None) -> list[str]:
    if say and settings["seat"]:
        settings = {**settings, "seat": say.phrase(settings["seat"])}
    names = ("seed", "seat", "repeats", "model")
    phrases = [f"{name} {settings[name]}" for name in names if settings[name] is not None]
    if others := sorted({str(other) for other in settings["others"].values()}):
        phrases.append(f"others {' and '.join(others)}")
    option = say.option if say else _as_typed
    return phrases + [option(name, value) for name, value in settings["options"].items() if value is not None]


def _as_typed(name: str, value: object) -> str:
    return f"{name}={str(value).lower() if isinstance(value, bool) else value}"
