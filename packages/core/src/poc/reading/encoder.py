"""Turns texts into token vectors, with two pretrained models that are downloaded on first use."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from poc.errors import BadInput, describe
from poc.settings import CoreSettings

if TYPE_CHECKING:
    from poc.reading.graph import Vectors


class Pretrained(NamedTuple):
    repository: str
    revision: str
    megabytes: int
    folder: str
    """Where its copy is, within `POC_ENCODER`."""


MPNET = Pretrained(
    "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130", 420, ""
)
DEBERTA = Pretrained(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb", 360, "nli"
)
FILES = ("model.safetensors", "tokenizer.json")
LAYERS = (8, 10, 12)
"""The layers that heads read. The earlier ones keep the grammar that the last one drops."""
MAX_TOKENS = 128
"""A longer text keeps its beginning and its end."""
_MAX_EVIDENCE_TOKENS = 256
_BATCH_TOKENS = 160


class Encoder:
    """The sentence encoder."""

    def __init__(self, layers: Sequence[int] = LAYERS) -> None:
        """Raises `BadInput` if a library or the model cannot be loaded."""
        with _loading(MPNET) as (weights, self._tokenizer):
            from poc.reading.mpnet import MPNet

            self._model = MPNet(weights, layers)

    def encode(self, texts: Iterable[str]) -> Iterator[Vectors]:
        """For each text, one row per token."""
        batch: list[list[int]] = []
        for encoded in self._tokenizer.encode_batch(list(texts)):
            batch.append(_shortened(encoded.ids, MAX_TOKENS))
            if sum(map(len, batch)) >= _BATCH_TOKENS:
                yield from self._model.run(batch)
                batch = []
        if batch:
            yield from self._model.run(batch)


class CrossEncoder:
    """A model that was trained to tell whether one text follows from another."""

    def __init__(self) -> None:
        """Raises `BadInput` if a library or the model cannot be loaded."""
        with _loading(DEBERTA) as (weights, self._tokenizer):
            from poc.reading.deberta import DeBERTa

            self._model = DeBERTa(weights, LAYERS)

    def encode(self, text: str, evidence: Sequence[str]) -> Vectors:
        """One row for the pair, then one for each token of the text as read after the evidence."""
        first, second = self._tokenizer.encode_batch([" ".join(evidence), text])
        before = _shortened(first.ids, _MAX_EVIDENCE_TOKENS)
        vectors = self._model.run(before + _shortened(second.ids, MAX_TOKENS)[1:])
        return np.concatenate([vectors[:1], vectors[len(before) :]])


def sentence_vector(tokens: Vectors) -> Vectors:
    """The sentence encoder's own embedding: the mean of its last layer, at unit length."""
    mean = np.split(tokens.mean(axis=0), len(LAYERS))[-1]
    return np.asarray(mean / np.linalg.norm(mean))


def _shortened(ids: Iterable[int], most: int) -> list[int]:
    kept = list(ids)
    del kept[most // 2 : -most // 2]
    return kept


@contextmanager
def _loading(model: Pretrained) -> Iterator[tuple[Path, Any]]:
    """Gives the file of weights and the tokenizer, and explains a failure to load either."""
    try:
        import onnxruntime  # noqa: F401 - a missing library is reported before the download
        from tokenizers import Tokenizer

        weights, vocabulary = (_located(model, name) for name in FILES)
        try:
            tokenizer = Tokenizer.from_file(str(vocabulary))
            tokenizer.padding = tokenizer.truncation = None
            yield weights, tokenizer.compile()
        except ImportError:
            raise
        except Exception as error:
            raise BadInput(
                f"{weights.parent} is not a whole copy of {model.repository}: {describe(error)}"
            ) from error
    except ImportError as error:
        raise BadInput(
            f"The local reader needs {error.name}. From the project's folder, run: pip install '.[local]'"
        ) from error


def _located(model: Pretrained, name: str) -> Path:
    repository, revision, megabytes, inner = model
    copy = f"a folder with a copy of {repository}" + (f" in its subfolder {inner}" if inner else "")
    if folder := CoreSettings.read().encoder:
        path = Path(folder, inner, name).expanduser()
        if not path.is_file():
            raise BadInput(f"POC_ENCODER must be {copy}, but there is no {path}.")
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(cached)
    if name == FILES[0]:
        print(
            f"Downloading {repository} ({megabytes} MB) for the local reader. This happens once.",
            file=sys.stderr,
        )
    try:
        return Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:
        raise BadInput(
            f"The local reader could not download {repository} ({describe(error)[:200]}). "
            f"Without a connection, set POC_ENCODER to {copy}: its {' and '.join(FILES)}."
        ) from error
