"""Draws an event from its family. For speed, each amount is precomputed for every face of a die."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from poc_boardsim.events.family import GAUGE_FIELDS, PLACEHOLDER, Amount, Choice, Family, parse_product
from poc_boardsim.rules.company import Company
from poc_boardsim.rules.dice import FACES, FRACTIONS
from poc_boardsim.state import DrawnOption
from poc_boardsim.topics import TOPICS, Lever
from poc_boardsim.tuning import TUNING

_IMPACTS = {lever: (TOPICS.index(rule.topic), 1 / rule.unit) for lever, rule in TUNING.levers.items()}
_WHOLE_FROM = 8
"""A parameter is drawn in whole numbers if its range is at least this wide, or both its ends are whole."""
_TENS_FROM = 300
"""A parameter is drawn in tens if its range is at least this wide."""


class _FaceValues(NamedTuple):
    die: int
    values: tuple[float, ...]
    gauge: int = 0
    """The index in `Company` of the gauge that multiplies the value, or 0 for none."""


_Effect = tuple[Lever, int, tuple[float, ...], int, int, float]
"""A lever, the three fields of its `_FaceValues`, its topic's index, and the impact of an amount of 1."""


class _PreparedOption(NamedTuple):
    id: str
    given: Choice
    text: str
    now: tuple[_Effect, ...]
    later: tuple[_Effect, ...]
    chance: _FaceValues


class Card:
    """An event family, prepared so that events can be drawn from it quickly."""

    def __init__(self, family: Family) -> None:
        self.title = family.title
        self._free_dice: Iterator[int] = iter(range(1_000))
        self._parameters = {name: self._parameter(*span) for name, span in sorted(family.draw.items())}
        self._shown = [(t.die, [f"{value:,.10g}" for value in t.values]) for t in self._parameters.values()]
        self._text = self._template(family.text)
        self._choices = [self._choice(id, choice) for id, choice in family.options.items()]

    def deal(self, dice: bytes, company: Company) -> tuple[str, list[DrawnOption]]:
        """Draw the event's text and its options, in the order of the event file."""
        shown = [texts[dice[die]] for die, texts in self._shown]
        offers = []
        for id, given, text, now, later, chances in self._choices:
            impact = [0.0] * len(TOPICS)
            chance = chances.values[dice[chances.die]]
            immediate = _draw_effects(now, dice, company, impact, 1.0)
            delayed = _draw_effects(later, dice, company, impact, chance) if later else {}
            text = text.format(*shown)
            offers.append(
                DrawnOption(id, text, immediate, delayed, given.after, chance, given.ends, given.then, impact)
            )
        return self._text.format(*shown), offers

    def _choice(self, id: str, choice: Choice) -> _PreparedOption:
        die, percentages, _ = self._table(choice.chance)
        chance = _FaceValues(die, tuple(round(value) / 100 for value in percentages))
        now, later = self._effects(choice.now), self._effects(choice.later)
        return _PreparedOption(id, choice, self._template(choice.text), now, later, chance)

    def _effects(self, amounts: Mapping[Lever, Amount]) -> tuple[_Effect, ...]:
        effects = []
        # Sorted, so that a store which reorders JSON keys cannot change which die decides what.
        for lever in sorted(amounts):
            die, values, gauge = self._table(amounts[lever])
            values = values if gauge else tuple(_rounded(value, lever) for value in values)
            effects.append((lever, die, values, gauge, *_IMPACTS[lever]))
        return tuple(effects)

    def _table(self, amount: Amount) -> _FaceValues:
        if isinstance(amount, tuple):
            low, high = amount
            return _FaceValues(next(self._free_dice), tuple(low + (high - low) * part for part in FRACTIONS))
        factor, names = parse_product(amount) if isinstance(amount, str) else (amount, ())
        die, values, gauge = _FaceValues(0, (1.0,) * FACES)
        for name in names:
            if name in self._parameters:
                die, values, _ = self._parameters[name]
            else:
                gauge = Company._fields.index(GAUGE_FIELDS[name])
        return _FaceValues(die, tuple(factor * value for value in values), gauge)

    def _parameter(self, low: float, high: float) -> _FaceValues:
        die, values, _ = self._table((low, high))
        whole = low.is_integer() and high.is_integer()
        digits = -1 if high - low >= _TENS_FROM else 0 if whole or high - low >= _WHOLE_FROM else 2
        return _FaceValues(die, tuple(min(max(round(value, digits), low), high) for value in values))

    def _template(self, text: str) -> str:
        """The text as a `str.format` template: placeholders are numbered and other braces are escaped."""
        names, parts = list(self._parameters), PLACEHOLDER.split(text)
        parts[::2] = [part.replace("{", "{{").replace("}", "}}") for part in parts[::2]]
        parts[1::2] = [f"{{{names.index(name)}}}" for name in parts[1::2]]
        return "".join(parts)


def _draw_effects(
    effects: tuple[_Effect, ...], dice: bytes, company: Company, impact: list[float], weight: float
) -> dict[Lever, float]:
    """Draw each effect's amount, and add its impact times `weight` to `impact` in place."""
    amounts = {}
    for lever, die, values, gauge, topic, per_unit in effects:
        amount = _rounded(values[dice[die]] * company[gauge], lever) if gauge else values[dice[die]]
        if amount:
            amounts[lever] = amount
            impact[topic] += amount * per_unit * weight
    return amounts


def _rounded(amount: float, lever: Lever) -> float:
    """Round to the precision that is shown, so that the forecast in the text is exact."""
    return round(float(amount), 1 if lever == "share" or abs(amount) < 1 else 0)
