"""Sentences as unit vectors, by all-MiniLM-L6-v2 on ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from poc import BadInput
from poc_boardsim.settings import BoardSettings

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "POC_BOARDSIM_ENCODER"
_FILES = ("onnx/model.onnx", "tokenizer.json")
_MOST_TOKENS = 128


class Encoder:
    """The model comes from the folder in `POC_BOARDSIM_ENCODER`, or else from the Hugging Face Hub."""

    def __init__(self) -> None:
        try:
            import onnxruntime
            from tokenizers import Padding, Tokenizer, Truncation

            model, vocabulary = map(_located, _FILES)
        except ImportError as error:
            raise BadInput(
                f"The semantic reader needs {error.name}. From the project's folder, run: "
                "pip install '.[semantic]'"
            ) from error
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.padding, tokenizer.truncation = Padding(), Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def encode(self, sentences: Sequence[str]) -> NDArray[np.float32]:
        batch = self._tokenizer.encode_batch(list(sentences))
        ids = np.array([one.ids for one in batch], dtype=np.int64)
        mask = np.array([one.attention_mask for one in batch], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        summed = (self._session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        return np.asarray(summed / np.linalg.norm(summed, axis=1, keepdims=True), dtype=np.float32)


def _located(name: str) -> str:
    if folder := BoardSettings.read().boardsim_encoder:
        path = Path(folder, name).expanduser()
        if not path.is_file():
            raise BadInput(f"{FOLDER_VARIABLE} must be a copy of {REPOSITORY}, but there is no {path}.")
        return str(path)
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(REPOSITORY, name)
    except OSError as error:
        raise BadInput(
            f"The semantic reader could not download {REPOSITORY}. Set {FOLDER_VARIABLE} to a copy of it."
        ) from error
