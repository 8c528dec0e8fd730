"""The MPNet sentence encoder on ONNX Runtime, built from the hub's safetensors weights.

Matrix products use 8-bit integers, for speed. Each token is scaled on its own, so a text's vectors do not
depend on the other texts in its batch. A batch is one unpadded sequence, with a mask between the texts.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Vectors = NDArray[np.float32]

WIDTH = 768
_ATTENTION_HEADS = 12
_FIRST_POSITION = 2
_NEAR, _FARTHEST = 8, 128
"""Attention is biased by the distance between two tokens: exactly when near, else on a log scale."""
_LARGEST_WEIGHT = 63
"""Seven bits. With eight, sums overflow on processors that lack VNNI instructions."""


class MPNet:
    def __init__(self, weights: Path, layers: Sequence[int]) -> None:
        """`layers`, counted from 1, are those whose outputs `run` returns side by side."""
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            _model(weights, layers), options, providers=["CPUExecutionProvider"]
        )
        self._words = _tensor(weights, "embeddings.word_embeddings.weight")
        self._places = _tensor(weights, "embeddings.position_embeddings.weight")[_FIRST_POSITION:]
        self._bias = _tensor(weights, "encoder.relative_attention_bias.weight").T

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


def _tensor(weights: Path, name: str) -> Vectors:
    # Opened for each tensor, so that the whole file is never in memory at once.
    with safe_open(weights, "np") as file:
        return np.asarray(file.get_tensor(name))


def _model(weights: Path, layers: Sequence[int]) -> bytes:
    graph = _Graph(weights)
    hidden = [graph.normalized("tokens", "embeddings")]
    for number in range(max(layers)):
        hidden.append(_layer(graph, f"encoder.layer.{number}", hidden[-1]))
    return graph.serialized(graph.op("Concat", *(hidden[layer] for layer in layers), axis=1))


def _layer(graph: _Graph, name: str, tokens: str) -> str:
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
    tokens = graph.normalized(op("Add", heard, tokens), f"{name}.attention")
    inner = op("Gelu", graph.linear(tokens, f"{name}.intermediate.dense"))
    return graph.normalized(op("Add", graph.linear(inner, f"{name}.output.dense"), tokens), f"{name}.output")


class _Graph:
    """Collects nodes. Each method returns the name of the value that it adds."""

    def __init__(self, weights: Path) -> None:
        self._weights = weights
        self._model = helper.make_model(
            helper.make_graph([], "mpnet", [], []), opset_imports=[helper.make_opsetid("", 20)], ir_version=9
        )
        self._graph = self._model.graph

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, value: Any, dtype: Any = np.float32) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def linear(self, tokens: str, name: str) -> str:
        op, constant = self.op, self.constant
        weight, bias = (_tensor(self._weights, f"{name}.{part}") for part in ("weight", "bias"))
        step = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT
        largest = op("ReduceMax", op("Abs", tokens), constant([1], np.int64))
        zero = constant(128, np.uint8)
        rounded = op("QuantizeLinear", op("Div", tokens, largest), constant(1 / 127), zero)
        product = op("MatMulInteger", rounded, constant(np.round(weight.T / step), np.int8), zero)
        scaled = op(
            "Mul", op("Mul", op("Cast", product, to=TensorProto.FLOAT), constant(step / 127)), largest
        )
        return op("Add", scaled, constant(bias))

    def normalized(self, tokens: str, name: str) -> str:
        scale, bias = (_tensor(self._weights, f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op("LayerNormalization", tokens, self.constant(scale), self.constant(bias), epsilon=1e-5)

    def serialized(self, output: str) -> bytes:
        value = helper.make_tensor_value_info
        self._graph.input.append(value("tokens", TensorProto.FLOAT, ["n", WIDTH]))
        self._graph.input.append(value("bias", TensorProto.FLOAT, [_ATTENTION_HEADS, "n", "n"]))
        self._graph.output.append(value(output, TensorProto.FLOAT, ["n", None]))
        return bytes(self._model.SerializeToString())
