"""Turns texts into token vectors with all-mpnet-base-v2, which is downloaded on first use."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from poc.errors import BadInput, describe
from poc.settings import CoreSettings

if TYPE_CHECKING:
    from poc.reading.mpnet import Vectors

REPOSITORY = "sentence-transformers/all-mpnet-base-v2"
REVISION = "e8c3b32edf5434bc2275fc9bab85f82640a19130"
FILES = ("model.safetensors", "tokenizer.json")
LAYERS = (8, 10, 12)
"""The layers that heads read. The earlier ones keep the grammar that the last one drops."""
MAX_TOKENS = 128
"""A longer text keeps its beginning and its end."""
_BATCH_TOKENS = 160


class Encoder:
    def __init__(self, layers: Sequence[int] = LAYERS) -> None:
        """Raises `BadInput` if a library or the model cannot be loaded."""
        try:
            from tokenizers import Tokenizer

            from poc.reading.mpnet import MPNet

            weights, vocabulary = map(_located, FILES)
        except ImportError as error:
            raise BadInput(
                f"The local reader needs {error.name}. From the project's folder, run: pip install '.[local]'"
            ) from error
        try:
            self._model = MPNet(weights, layers)
            tokenizer = Tokenizer.from_file(str(vocabulary))
        except Exception as error:
            raise BadInput(
                f"{weights.parent} is not a whole copy of {REPOSITORY}: {describe(error)}"
            ) from error
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Iterable[str]) -> Iterator[Vectors]:
        """For each text, one row per token."""
        batch: list[list[int]] = []
        for encoded in self._tokenizer.encode_batch(list(texts)):
            ids = list(encoded.ids)
            del ids[MAX_TOKENS // 2 : -MAX_TOKENS // 2]
            batch.append(ids)
            if sum(map(len, batch)) >= _BATCH_TOKENS:
                yield from self._model.run(batch)
                batch = []
        if batch:
            yield from self._model.run(batch)


def _located(name: str) -> Path:
    if folder := CoreSettings.read().encoder:
        path = Path(folder, name).expanduser()
        if not path.is_file():
            raise BadInput(
                f"POC_ENCODER must be a folder with a copy of {REPOSITORY}, but there is no {path}."
            )
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str):
        return Path(cached)
    if name == FILES[0]:
        print(f"Downloading {REPOSITORY} (420 MB) for the local reader. This happens once.", file=sys.stderr)
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:
        raise BadInput(
            f"The local reader could not download {REPOSITORY} ({describe(error)[:200]}). "
            f"Without a connection, set POC_ENCODER to a folder that holds its {' and '.join(FILES)}."
        ) from error
