"""Builds a transformer for ONNX Runtime from the hub's safetensors weights.

Matrix products use 8-bit integers, for speed. Each token is scaled on its own, so a text's vectors do not
depend on the other texts in its batch.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Vectors = NDArray[np.float32]

_LARGEST_WEIGHT = 63
"""Seven bits. With eight, sums overflow on processors that lack VNNI instructions."""


def tensor(weights: Path, name: str) -> Vectors:
    # Opened for each tensor, so that the whole file is never in memory at once.
    with safe_open(weights, "np") as file:
        return np.asarray(file.get_tensor(name), np.float32)


def session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Graph:
    """Collects nodes. Each method returns the name of the value that it adds."""

    def __init__(self, weights: Path, epsilon: float) -> None:
        self._weights, self._epsilon = weights, epsilon
        self._model = helper.make_model(
            helper.make_graph([], "encoder", [], []),
            opset_imports=[helper.make_opsetid("", 20)],
            ir_version=9,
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
        weight, bias = (tensor(self._weights, f"{name}.{part}") for part in ("weight", "bias"))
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
        scale, bias = (tensor(self._weights, f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op(
            "LayerNormalization", tokens, self.constant(scale), self.constant(bias), epsilon=self._epsilon
        )

    def layer_end(self, heard: str, tokens: str, name: str, attention: str) -> str:
        """What follows attention in the layer `name`. `attention` names the norm that comes first."""
        op = self.op
        tokens = self.normalized(op("Add", heard, tokens), f"{name}.{attention}")
        inner = op("Gelu", self.linear(tokens, f"{name}.intermediate.dense"))
        return self.normalized(
            op("Add", self.linear(inner, f"{name}.output.dense"), tokens), f"{name}.output"
        )

    def input(self, name: str, dimensions: int, kind: int = TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, [None] * dimensions))
        return name

    def serialized(self, outputs: Iterable[str]) -> bytes:
        """The model, which returns these values side by side."""
        joined = self.op("Concat", *outputs, axis=1)
        self._graph.output.append(helper.make_tensor_value_info(joined, TensorProto.FLOAT, [None, None]))
        return bytes(self._model.SerializeToString())
