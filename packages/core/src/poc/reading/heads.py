"""The two classifiers that `local` puts on the encoder: a trained head, and the nearest example."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np

from poc.errors import BadInput, describe
from poc.reading.encoder import DEBERTA, LAYERS, MPNET, Encoder, sentence_vector
from poc.reading.question import Question

if TYPE_CHECKING:
    from poc.reading.graph import Vectors

HEAD_FORMAT = 1
HEAD_LAYERS = ("token", "hidden", "output")
_SHARPNESS = 20.0
"""Turns a difference in cosine similarity into log-odds."""
_LEAST_SIMILARITY = 0.35
"""A text that is less like every example than this has no label."""


class TrainedHead:
    """A small network: one layer on every token, pooling by mean and maximum, then two layers.

    Its file, which scripts/train_heads.py writes, holds each layer's weights as 8-bit integers.
    """

    def __init__(self, path: Path) -> None:
        try:
            with np.load(path) as file:
                encoder, layout = str(file["encoder"]), (int(file["format_version"]), tuple(file["layers"]))
                if encoder not in (MPNET.revision, DEBERTA.revision) or layout != (HEAD_FORMAT, LAYERS):
                    raise ValueError("it was trained for another release of Strategist")
                self.reads_evidence = encoder == DEBERTA.revision
                self.labels: list[str] = file["labels"].tolist()
                self._center, self._spread = file["center"], file["spread"]
                self._layers = {
                    name: (file[name] * file[f"{name}_scale"], file[f"{name}_bias"]) for name in HEAD_LAYERS
                }
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise BadInput(f"Cannot use the head {path}: {describe(error)}") from None

    def scores(self, tokens: Vectors) -> dict[str, float]:
        """Each label's log-odds."""
        features = np.maximum(self._apply("token", (tokens - self._center) / self._spread), 0)
        pooled = np.concatenate([features.mean(axis=0), features.max(axis=0)])
        scores = self._apply("output", np.maximum(self._apply("hidden", pooled), 0))
        return dict(zip(self.labels, scores.tolist(), strict=True))

    def _apply(self, layer: str, inputs: Vectors) -> Vectors:
        weights, bias = self._layers[layer]
        # Not `@`: a BLAS thread pool would compete with the encoder's for the cores.
        return np.asarray(np.einsum("...i,io->...o", inputs, weights) + bias)


class NearestExample:
    """Scores a label by the most similar of its examples and its description."""

    def __init__(self, question: Question, encoder: Encoder) -> None:
        def embedded(texts: tuple[str, ...]) -> Vectors:
            return np.stack([sentence_vector(tokens) for tokens in encoder.encode(texts)])

        self._multiple = question.multiple
        self._examples = {
            name: embedded((label.description, *label.examples)) for name, label in question.labels.items()
        }
        self._counterexamples = embedded(question.counterexamples) if question.counterexamples else None

    def scores(self, tokens: Vectors) -> dict[str, float]:
        """Each label's log-odds. Only the nearest label can be above 0."""
        vector = sentence_vector(tokens)
        similarity = {name: float((examples @ vector).max()) for name, examples in self._examples.items()}
        if not self._multiple:
            last = list(similarity)[-1]
            similarity[last] = max(similarity[last], _LEAST_SIMILARITY)
            return {name: _SHARPNESS * value for name, value in similarity.items()}
        none = 0.0 if self._counterexamples is None else float((self._counterexamples @ vector).max())
        bar = max(none, _LEAST_SIMILARITY, *sorted(similarity.values())[-2:-1])
        return {name: _SHARPNESS * (value - bar) for name, value in similarity.items()}
