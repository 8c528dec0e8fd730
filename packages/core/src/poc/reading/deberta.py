"""The DeBERTa-v3 cross-encoder on ONNX Runtime. It reads a text together with its evidence."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto
from safetensors import safe_open

from poc.reading.graph import Graph, Vectors, session, tensor

_HEAD_WIDTH = 64
_EPSILON = 1e-7
_NEAR, _FARTHEST = 128, 511
"""Attention depends on the distance between two tokens: exactly when near, else on a log scale."""


class DeBERTa:
    def __init__(self, weights: Path, layers: Sequence[int]) -> None:
        """`layers`, counted from 1, are those whose outputs `run` returns side by side."""
        self._weights = weights
        self._session = session(_model(weights, layers))

    def run(self, ids: Sequence[int]) -> Vectors:
        """One row per token."""
        # The table of words is half of the file, so only the rows that are needed are read.
        with safe_open(self._weights, "np") as file:
            words = file.get_slice("deberta.embeddings.word_embeddings.weight")
            tokens = np.concatenate([words[id : id + 1] for id in ids]).astype(np.float32)
        place = np.arange(len(ids))
        buckets = _buckets(place[:, None] - place[None, :])
        inputs = {
            "tokens": tokens,
            "span": np.array([[buckets.min()], [buckets.max() + 1]]),
            "buckets": buckets - buckets.min(),
        }
        return np.asarray(self._session.run(None, inputs)[0])


def _buckets(behind: NDArray[Any]) -> NDArray[Any]:
    distance = np.abs(behind)
    far = np.ceil(np.log(np.maximum(distance, _NEAR) / _NEAR) / np.log(_FARTHEST / _NEAR) * (_NEAR - 1))
    return np.asarray(2 * _NEAR + np.sign(behind) * (np.minimum(distance, _NEAR) + far), np.int64)


def _model(weights: Path, layers: Sequence[int]) -> bytes:
    graph, distances = Graph(weights, _EPSILON), _distances(weights)
    op, heads = graph.op, distances.shape[1] // _HEAD_WIDTH
    span, buckets = graph.input("span", 2, TensorProto.INT64), graph.input("buckets", 2, TensorProto.INT64)
    start, end = (op("Gather", span, graph.constant(at, np.int64)) for at in (0, 1))
    of_query = op("Expand", buckets, graph.constant([heads, 1, 1], np.int64))
    of_key = op("Transpose", of_query, perm=[0, 2, 1])

    def per_head(tokens: str, name: str) -> str:
        shape = graph.constant([-1, heads, _HEAD_WIDTH], np.int64)
        return op("Transpose", op("Reshape", graph.linear(tokens, name), shape), perm=[1, 0, 2])

    def by_distance(tokens: str, name: str, chosen: str) -> str:
        """Each token's score for its distance from every other."""
        table = distances @ tensor(weights, f"{name}.weight").T + tensor(weights, f"{name}.bias")
        by_head = graph.constant(table.T.reshape(heads, _HEAD_WIDTH, -1))
        used = op("Slice", by_head, start, end, graph.constant([2], np.int64))
        return op("GatherElements", op("MatMul", tokens, used), chosen, axis=2)

    def layer(tokens: str, name: str) -> str:
        names = [f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (per_head(tokens, part) for part in names)
        scores = op(
            "Sum",
            op("MatMul", query, op("Transpose", key, perm=[0, 2, 1])),
            by_distance(query, names[1], of_query),
            op("Transpose", by_distance(key, names[0], of_key), perm=[0, 2, 1]),
        )
        attention = op("Softmax", op("Mul", scores, graph.constant((3 * _HEAD_WIDTH) ** -0.5)))
        heard = op("Transpose", op("MatMul", attention, value), perm=[1, 0, 2])
        heard = op("Reshape", heard, graph.constant([0, -1], np.int64))
        heard = graph.linear(heard, f"{name}.attention.output.dense")
        return graph.layer_end(heard, tokens, name, "attention.output")

    hidden = [graph.normalized(graph.input("tokens", 2), "deberta.embeddings")]
    for number in range(max(layers)):
        hidden.append(layer(hidden[-1], f"deberta.encoder.layer.{number}"))
    return graph.serialized(hidden[number] for number in layers)


def _distances(weights: Path) -> Vectors:
    """A vector for each bucket of distance."""
    names = ("rel_embeddings.weight", "LayerNorm.weight", "LayerNorm.bias")
    rows, scale, bias = (tensor(weights, f"deberta.encoder.{name}") for name in names)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.sqrt(rows.var(axis=1, keepdims=True) + _EPSILON) * scale + bias)
