"""Picks the sentences of evidence that bear on a text, for the cross-encoder of `local`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from poc.reading.encoder import LAYERS, Encoder, sentence_vector

if TYPE_CHECKING:
    from poc.reading.graph import Vectors

NEAREST = 3
_LATER_WEIGHT = 0.2
"""What likeness as a whole counts for after the first pick. Later picks are for the words still unmatched."""
_CACHED_BYTES = 32 * 2**20


class _Meaning(NamedTuple):
    """Unit vectors: one for each word, and one for the whole."""

    words: NDArray[Any]
    whole: Vectors


class EvidenceFinder:
    """Each sentence of evidence is encoded once. For one thread only."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._known: LRUCache[str, _Meaning] = LRUCache(_CACHED_BYTES, lambda meaning: meaning.words.nbytes)

    def nearest(self, text: Vectors, evidence: Sequence[str]) -> list[str]:
        """The few sentences that together match most of an encoded text, the nearest first."""
        said, left = _meaning(text), self._meanings(evidence)
        words = said.words.astype(np.float32)
        # Not `@`: a BLAS thread pool would compete with the encoder's for the cores.
        matches = {
            sentence: np.einsum("iw,jw->ij", words, meaning.words.astype(np.float32)).max(axis=1)
            for sentence, meaning in left.items()
        }
        picked, matched = list[str](), np.zeros(len(words))
        while left and len(picked) < NEAREST:
            weight = _LATER_WEIGHT if picked else 1.0
            gain = {
                sentence: np.maximum(matches[sentence], matched).mean()
                + weight * (meaning.whole @ said.whole)
                for sentence, meaning in left.items()
            }
            picked.append(best := max(gain, key=gain.__getitem__))
            matched = np.maximum(matched, matches[best])
            del left[best]
        return picked

    def _meanings(self, evidence: Sequence[str]) -> dict[str, _Meaning]:
        found = {sentence: self._known[sentence] for sentence in evidence if sentence in self._known}
        new = [sentence for sentence in dict.fromkeys(evidence) if sentence not in found]
        for sentence, vectors in zip(new, self._encoder.encode(new), strict=True):
            found[sentence] = self._known[sentence] = _meaning(vectors)
        return {sentence: found[sentence] for sentence in evidence}


def _meaning(tokens: Vectors) -> _Meaning:
    # The first and last tokens are markers, and the earliest layer tells words apart best.
    words = np.split(tokens[1:-1] if len(tokens) > 2 else tokens, len(LAYERS), axis=1)[0]
    words = words / np.linalg.norm(words, axis=1, keepdims=True)
    return _Meaning(words.astype(np.float16), sentence_vector(tokens))
