"""Who the customer is, and which moves and tone suit them."""

from __future__ import annotations

from typing import NamedTuple

from poc.files import Content
from poc_sales.engines.situation import SalesSituation
from poc_sales.reading.engine_cues import Cue, lowered
from poc_sales.word_sets import Words


class _Unfit(Content):
    trait: str
    value: str
    moves: Words
    states: Words
    reason: str


class _Rules(Content):
    first_replies: int
    terse_below: int
    verbose_from: int
    guesses: dict[str, dict[str, Cue]]
    unfit: list[_Unfit]
    default_tone: str
    tones: dict[str, dict[str, str]]


_RULES = _Rules.beside(__file__)
TONES = list(dict.fromkeys([_RULES.default_tone, *(t for by in _RULES.tones.values() for t in by.values())]))


class Profile(NamedTuple):
    persona: dict[str, str]
    """The customer's attributes, with guesses for the missing ones."""
    guessed: dict[str, str]

    def trait(self, name: str) -> str:
        return self.persona.get(name, "").strip().lower()

    @property
    def tone(self) -> str:
        tones = (by_value.get(self.trait(name)) for name, by_value in _RULES.tones.items())
        return next(filter(None, tones), _RULES.default_tone)

    def objection_to(self, move: str, state: str) -> str | None:
        """Why the move does not suit this customer in this state, if it does not."""
        rules = (rule for rule in _RULES.unfit if move in rule.moves and state in rule.states)
        return next((rule.reason for rule in rules if self.trait(rule.trait) == rule.value), None)


def profile_of(situation: SalesSituation) -> Profile:
    """Guess missing attributes from the first few replies only, so that the guess then stays fixed."""
    replies = situation.said_by("customer")[: _RULES.first_replies]
    words = lowered(" \n".join(replies))
    guessed = {}
    for trait, cues in _RULES.guesses.items():
        hits = {value: len(cue.findall(words)) for value, cue in cues.items()}
        if any(hits.values()):
            guessed[trait] = max(hits, key=hits.__getitem__)
    if replies:
        length = len(words.split()) / len(replies)
        wordy = "Verbose" if length >= _RULES.verbose_from else "Average"
        guessed["communication_style"] = "Terse" if length < _RULES.terse_below else wordy
    guessed = {trait: value for trait, value in guessed.items() if trait not in situation.persona}
    return Profile({**situation.persona, **guessed}, guessed)
