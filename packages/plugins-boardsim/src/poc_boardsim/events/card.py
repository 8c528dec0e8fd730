"""A family prepared for dealing: each amount is a table with one value for each face of a die."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from poc_boardsim.events.family import GAUGE_FIELDS, PLACEHOLDER, Amount, Choice, Family, Product
from poc_boardsim.rules.company import Company
from poc_boardsim.rules.dice import FACES, FRACTIONS
from poc_boardsim.state import Offer
from poc_boardsim.topics import TOPICS, Lever
from poc_boardsim.tuning import TUNING

_FILED = {lever: (TOPICS.index(rule.topic), 1 / rule.unit) for lever, rule in TUNING.levers.items()}
_WHOLE_FROM = 8
"""A parameter with a range this wide is drawn in whole numbers, like one whose ends are whole."""
_TENS_FROM = 300
"""And one this wide, in tens."""


class _Table(NamedTuple):
    die: int
    values: tuple[float, ...]
    gauge: int = 0
    """The position of the company's gauge that multiplies it. 0, which is cash, stands for none."""


_Effect = tuple[Lever, int, tuple[float, ...], int, int, float]
"""A lever, its table's three fields, its topic and the units of good in one of it."""


class _Choice(NamedTuple):
    id: str
    given: Choice
    text: str
    now: tuple[_Effect, ...]
    later: tuple[_Effect, ...]
    chance: _Table


class Card:
    def __init__(self, family: Family) -> None:
        self.title = family.title
        self._free_dice: Iterator[int] = iter(range(1_000))
        self._parameters = {name: self._parameter(*span) for name, span in sorted(family.draw.items())}
        self._shown = [(t.die, [f"{value:,.10g}" for value in t.values]) for t in self._parameters.values()]
        self._text = self._template(family.text)
        self._choices = [self._choice(id, choice) for id, choice in family.options.items()]

    def deal(self, dice: bytes, company: Company) -> tuple[str, list[Offer]]:
        """The event's text, and its options in the file's order."""
        shown = [texts[dice[die]] for die, texts in self._shown]
        offers = []
        for id, given, text, now, later, chances in self._choices:
            impact = [0.0] * len(TOPICS)
            chance = chances.values[dice[chances.die]]
            sure = _drawn(now, dice, company, impact, 1.0)
            delayed = _drawn(later, dice, company, impact, chance) if later else {}
            text = text.format(*shown)
            offers.append(Offer(id, text, sure, delayed, given.after, chance, given.ends, given.then, impact))
        return self._text.format(*shown), offers

    def _choice(self, id: str, choice: Choice) -> _Choice:
        die, percentages, _ = self._table(choice.chance)
        chance = _Table(die, tuple(round(value) / 100 for value in percentages))
        now, later = self._effects(choice.now), self._effects(choice.later)
        return _Choice(id, choice, self._template(choice.text), now, later, chance)

    def _effects(self, amounts: Mapping[Lever, Amount]) -> tuple[_Effect, ...]:
        effects = []
        # Sorted, so that a store which reorders JSON keys cannot change which die decides what.
        for lever in sorted(amounts):
            die, values, gauge = self._table(amounts[lever])
            values = values if gauge else tuple(_rounded(value, lever) for value in values)
            effects.append((lever, die, values, gauge, *_FILED[lever]))
        return tuple(effects)

    def _table(self, amount: Amount) -> _Table:
        if isinstance(amount, tuple):
            low, high = amount
            return _Table(next(self._free_dice), tuple(low + (high - low) * part for part in FRACTIONS))
        factor, names = Product.read(amount) if isinstance(amount, str) else (amount, ())
        die, values, gauge = _Table(0, (1.0,) * FACES)
        for name in names:
            if name in self._parameters:
                die, values, _ = self._parameters[name]
            else:
                gauge = Company._fields.index(GAUGE_FIELDS[name])
        return _Table(die, tuple(factor * value for value in values), gauge)

    def _parameter(self, low: float, high: float) -> _Table:
        die, values, _ = self._table((low, high))
        whole = low.is_integer() and high.is_integer()
        digits = -1 if high - low >= _TENS_FROM else 0 if whole or high - low >= _WHOLE_FROM else 2
        return _Table(die, tuple(min(max(round(value, digits), low), high) for value in values))

    def _template(self, text: str) -> str:
        """With numbered fields, and every other brace made literal."""
        names, parts = list(self._parameters), PLACEHOLDER.split(text)
        parts[::2] = [part.replace("{", "{{").replace("}", "}}") for part in parts[::2]]
        parts[1::2] = [f"{{{names.index(name)}}}" for name in parts[1::2]]
        return "".join(parts)


def _drawn(
    effects: tuple[_Effect, ...], dice: bytes, company: Company, impact: list[float], weight: float
) -> dict[Lever, float]:
    """The amounts. Their weight in the board's eyes is added to `impact`."""
    amounts = {}
    for lever, die, values, gauge, topic, good in effects:
        amount = _rounded(values[dice[die]] * company[gauge], lever) if gauge else values[dice[die]]
        if amount:
            amounts[lever] = amount
            impact[topic] += amount * good * weight
    return amounts


def _rounded(amount: float, lever: Lever) -> float:
    """To the precision at which it is shown, so that the text holds the exact forecast."""
    return round(float(amount), 1 if lever == "share" or abs(amount) < 1 else 0)
