"""Makes more training examples for a question with evidence, from the evidence itself.

A cross-encoder is apt to accept any text that has the evidence's words. These examples teach it otherwise.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence

import attrs

from poc.reading import Question
from poc.reading.cases import Case

_QUOTED_SHARE, _REFIGURED_SHARE, _BARE_SHARE = 0.4, 0.7, 0.025
_LONG_WORD = re.compile(r"\b[a-z]{4,}\b(?!')")
_SPELLED = ("two", "three", "four", "five", "six", "seven", "ten", "twelve", "twenty", "thirty", "ninety")
_FIGURE = re.compile(rf"\b(?:[1-9]\d*|{'|'.join(_SPELLED)})\b")


def derived(question: Question, cases: Sequence[Case]) -> Iterator[Case]:
    """The question's first label must be for a text that the evidence backs, and its second for the rest."""
    backed, unbacked = (frozenset([label]) for label in list(question.labels)[:2])
    seen: set[tuple[str, ...]] = set()
    for case in cases:
        dice = random.Random(case.text)
        if case.labels == backed and dice.random() < _REFIGURED_SHARE and _FIGURE.search(case.text):
            yield attrs.evolve(case, text=_refigured(case.text, dice), labels=unbacked)
        if random.Random(case.text[::-1]).random() < _BARE_SHARE:
            labels = unbacked if case.labels == backed else case.labels
            yield Case(case.text, labels, {"context": {question.evidence: []}})
        if not (evidence := case.asked(question).given_evidence()) or evidence in seen:
            continue
        seen.add(evidence)
        words = _LONG_WORD.findall(" ".join(evidence))
        for sentence in dice.sample(evidence, round(_QUOTED_SHARE * len(evidence))):
            # Two sentences are joined at times, since real evidence is often longer than the examples'.
            other = dice.choice(evidence)
            if other != sentence and dice.random() < 0.5:
                sentence = f"{sentence.rstrip('.')}, and {other[0].lower()}{other[1:]}"
            yield attrs.evolve(case, text=sentence, labels=backed)
            if (garbled := _garbled(sentence, words, dice)) != sentence:
                yield attrs.evolve(case, text=garbled, labels=unbacked)
        keywords = _LONG_WORD.findall(dice.choice(evidence))
        for pile in filter(None, [keywords, keywords[-1:] * dice.randint(3, 30)]):
            yield attrs.evolve(case, text=dice.choice([" ", ", "]).join(pile), labels=unbacked)


def _refigured(text: str, dice: random.Random) -> str:
    """The text with one of its figures changed."""
    found = dice.choice(list(_FIGURE.finditer(text)))
    if found[0].isdigit():
        new = str(dice.choice([int(found[0]) // 2, int(found[0]) * 2, int(found[0]) * 3 + 1]))
    else:
        new = dice.choice([word for word in _SPELLED if word != found[0]])
    return text[: found.start()] + new + text[found.end() :]


def _garbled(text: str, words: Sequence[str], dice: random.Random) -> str:
    """The text with its longer words shuffled, or with two of them replaced by some of `words`."""
    own = _LONG_WORD.findall(text)
    if dice.random() < 1 / 3:
        dice.shuffle(own)
    else:
        for place in dice.sample(range(len(own)), min(2, len(own))):
            own[place] = dice.choice(words)
    return _LONG_WORD.sub(lambda _: own.pop(0), text)
