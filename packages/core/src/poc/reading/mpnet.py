"""The MPNet sentence encoder on ONNX Runtime, built from the hub's safetensors weights.

A batch is one unpadded sequence, with a mask between the texts.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poc.reading.graph import Graph, Vectors, session, tensor

WIDTH = 768
_ATTENTION_HEADS = 12
_FIRST_POSITION = 2
_NEAR, _FARTHEST = 8, 128
"""Attention is biased by the distance between two tokens: exactly when near, else on a log scale."""
_EPSILON = 1e-5


class MPNet:
    def __init__(self, weights: Path, layers: Sequence[int]) -> None:
        """`layers`, counted from 1, are those whose outputs `run` returns side by side."""
        self._session = session(_model(weights, layers))
        self._words = tensor(weights, "embeddings.word_embeddings.weight")
        self._places = tensor(weights, "embeddings.position_embeddings.weight")[_FIRST_POSITION:]
        self._bias = tensor(weights, "encoder.relative_attention_bias.weight").T

    def run(self, texts: Sequence[Sequence[int]]) -> list[Vectors]:
        """For each text, given as token ids, one row per token."""
        lengths = [len(ids) for ids in texts]
        place = np.concatenate([np.arange(length) for length in lengths])
        owner = np.repeat(np.arange(len(texts)), lengths)
        bias = self._bias[:, _buckets(place[:, None] - place[None, :])]
        inputs = {
            "tokens": self._words[np.concatenate(texts)] + self._places[place],
            "bias": np.where(owner[:, None] == owner[None, :], bias, np.float32(-1e9)),
        }
        return [part.copy() for part in np.split(self._session.run(None, inputs)[0], np.cumsum(lengths)[:-1])]


def _buckets(behind: NDArray[Any]) -> NDArray[Any]:
    distance = np.abs(behind)
    far = _NEAR * np.log2(np.maximum(distance, _NEAR) / _NEAR) / np.log2(_FARTHEST / _NEAR)
    bucket = np.minimum(np.minimum(distance, _NEAR) + far.astype(int), 2 * _NEAR - 1)
    return np.asarray(bucket + (behind < 0) * 2 * _NEAR)


def _model(weights: Path, layers: Sequence[int]) -> bytes:
    graph = Graph(weights, _EPSILON)
    hidden = [graph.normalized(graph.input("tokens", 2), "embeddings")]
    graph.input("bias", 3)
    for number in range(max(layers)):
        hidden.append(_layer(graph, f"encoder.layer.{number}", hidden[-1]))
    return graph.serialized(hidden[layer] for layer in layers)


def _layer(graph: Graph, name: str, tokens: str) -> str:
    op, head_width = graph.op, WIDTH // _ATTENTION_HEADS

    def per_head(part: str, order: list[int]) -> str:
        shape = graph.constant([-1, _ATTENTION_HEADS, head_width], np.int64)
        projected = graph.linear(tokens, f"{name}.attention.attn.{part}")
        return op("Transpose", op("Reshape", projected, shape), perm=order)

    scores = op("MatMul", per_head("q", [1, 0, 2]), per_head("k", [1, 2, 0]))
    attention = op("Softmax", op("Add", op("Mul", scores, graph.constant(head_width**-0.5)), "bias"))
    heard = op("Transpose", op("MatMul", attention, per_head("v", [1, 0, 2])), perm=[1, 0, 2])
    heard = graph.linear(
        op("Reshape", heard, graph.constant([-1, WIDTH], np.int64)), f"{name}.attention.attn.o"
    )
    return graph.layer_end(heard, tokens, name, "attention")
