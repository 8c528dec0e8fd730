"""The `semantic` reader: the word list, plus a small sentence encoder for phrases that the list lacks.

An embedding places "saves cash" and "does not save cash" side by side. So the grammar decides the
direction, and a negated phrase that only the encoder understands names its topic and claims nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from poc.files import Content
from poc_boardsim.reading.clauses import clauses_about
from poc_boardsim.reading.encoder import Encoder
from poc_boardsim.reading.grammar import claims_in, is_keyword_list
from poc_boardsim.reading.lexicon import DENIAL, NEGATOR, tagged
from poc_boardsim.topics import Claim, Topic


class _Examples(Content):
    helps: list[str]
    hurts: list[str]


class _Meanings(Content):
    similar_from: float
    fewest_words: int
    idle: list[str]
    topics: dict[Topic, _Examples]


_MEANINGS = _Meanings.beside(__file__)
_JOINTS = frozenset((",", ":", "(", "and", "because", "which"))


class SemanticReader:
    def __init__(self, encoder: Encoder) -> None:
        examples: dict[str, Claim | None] = dict.fromkeys(_MEANINGS.idle)
        for topic, listed in _MEANINGS.topics.items():
            examples |= dict.fromkeys(listed.helps, Claim(topic, 1))
            examples |= dict.fromkeys(listed.hurts, Claim(topic, -1))
        self._encoder = encoder
        self._examples = encoder.encode(list(examples))
        self._meanings = list(examples.values())

    def read(self, pitch: str, decision: str, rivals: Sequence[str]) -> list[Claim]:
        claims: list[Claim] = []
        unread: list[tuple[str, bool]] = []
        for words in clauses_about(pitch, decision, rivals):
            found = claims_in(words)
            claims += found
            entries = tagged(words)
            if not is_keyword_list(entries):
                doubted = any(entry and entry.kind in (NEGATOR, DENIAL) for entry in entries)
                doubted = doubted or any(claim.stance < 0 for claim in found)
                unread += [(phrase, doubted) for phrase in _unread_phrases(words)]
        settled = {claim.topic for claim in claims if claim.stance}
        return claims + [claim for claim in self._nearest_claims(unread) if claim.topic not in settled]

    def _nearest_claims(self, phrases: Sequence[tuple[str, bool]]) -> Iterator[Claim]:
        """Each phrase means what the nearest example does, if any is near."""
        if not phrases:
            return
        similarities = self._encoder.encode([phrase for phrase, _ in phrases]) @ self._examples.T
        for row, (_, doubted) in zip(similarities, phrases, strict=True):
            meaning = self._meanings[row.argmax()]
            if meaning and row.max() >= _MEANINGS.similar_from:
                yield Claim(meaning.topic, 0) if doubted else meaning


def _unread_phrases(words: Sequence[str]) -> Iterator[str]:
    for joint, run in groupby(words, _JOINTS.__contains__):
        phrase = tuple(word for word in run if word[0].isalpha())
        if joint or len(phrase) < _MEANINGS.fewest_words:
            continue
        if not any(claim.stance for claim in claims_in(phrase)):
            yield " ".join(phrase)
