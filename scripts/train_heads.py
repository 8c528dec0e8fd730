"""Trains the heads of the `local` reader, one for each of a world's questions. Needs PyTorch.

    python scripts/train_heads.py sales                 # writes NAME.npz beside each question's NAME.csv
    python scripts/train_heads.py sales --hold-out b    # scores on writer b instead, and writes nothing

The examples are in EXAMPLES/SIMULATOR/QUESTION.csv, with the columns writer, label and text, and context if
the question has evidence. Afterwards, run `poc exam local SIMULATOR --ship` so that reports show the scores.
"""

from __future__ import annotations

import argparse
import shelve
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import torch
from evidence_examples import derived
from platformdirs import user_cache_path

from poc import ReadingSimulator
from poc.files.json_values import digest
from poc.game.simulator import SIMULATORS
from poc.reading import Question
from poc.reading.cases import Case, read_cases
from poc.reading.encoder import DEBERTA, LAYERS, MPNET, CrossEncoder, Encoder, Pretrained
from poc.reading.evidence import EvidenceFinder
from poc.reading.heads import HEAD_FORMAT, HEAD_LAYERS
from poc.reading.local import parts_of

EXAMPLES = Path(__file__).with_name("reader_examples")
HIDDEN_WIDTH, BATCH = 256, 32
LEARNING_RATE, WEIGHT_DECAY, DROPOUT, SMOOTHING = 2e-3, 0.05, 0.25, 0.05
MISS_WEIGHT = 1.5
"""Where several labels may apply, missing one costs this many times as much as adding one."""


@attrs.frozen
class Recipe:
    token_width: int = 112
    epochs: int = 14
    margin: float = 0.0
    """Log-odds taken from every label after training."""
    boosts: Mapping[str, float] = attrs.field(factory=dict)
    """Log-odds added to single labels after training."""


RECIPES = {
    "claims": Recipe(token_width=256, epochs=30),  # 21 labels, often several in a sentence
    "agreement": Recipe(token_width=24, epochs=20),  # narrow, to keep the file under 100 KB
    # The derived examples are mostly false, which would leave the head too strict.
    "claim": Recipe(token_width=56, epochs=8, boosts={"supported": 1.0, "none": 1.2}),
    "answer": Recipe(token_width=160, epochs=20),
    # Real messages are rude or pushy far less often than the examples are, and a false insult ruins a sale.
    "manner": Recipe(margin=3.5),
}
"""By question. They were chosen with --hold-out."""

Text = list[torch.Tensor]
"""The token vectors of each part of a text."""


class Head(torch.nn.Module):  # type: ignore[misc]
    """The trainable form of `poc.reading.heads.TrainedHead`."""

    def __init__(self, sample: torch.Tensor, width: int, labels: int) -> None:
        super().__init__()
        self.center, self.spread = sample.mean(0), sample.std(0) + 1e-3
        self.token = torch.nn.Linear(sample.shape[1], width)
        self.hidden = torch.nn.Linear(2 * width, HIDDEN_WIDTH)
        self.output = torch.nn.Linear(HIDDEN_WIDTH, labels)
        self.drop = torch.nn.Dropout(DROPOUT)

    def forward(self, texts: Sequence[Text]) -> torch.Tensor:
        """Each label's log-odds: the highest over a text's parts."""
        parts = [part for text in texts for part in text]
        tokens = (torch.cat(parts).float() - self.center) * (
            self.drop(torch.ones_like(self.center)) / self.spread
        )
        features = self.token(tokens).relu()
        pooled = torch.cat([_pooled(features, parts, "mean"), _pooled(features, parts, "amax")], 1)
        return _pooled(self.output(self.drop(self.hidden(self.drop(pooled)).relu())), texts, "amax")


def _pooled(rows: torch.Tensor, groups: Sequence[Any], how: str) -> torch.Tensor:
    """One row for each group, which has as many of the rows as its length."""
    owner = torch.repeat_interleave(torch.tensor([len(group) for group in groups]))[:, None].expand_as(rows)
    return rows.new_zeros(len(groups), rows.shape[1]).scatter_reduce(0, owner, rows, how, include_self=False)


def _loss(scores: torch.Tensor, truth: torch.Tensor, multiple: bool) -> torch.Tensor:
    if not multiple:
        return torch.nn.functional.cross_entropy(scores, truth, label_smoothing=SMOOTHING)
    # Every true label should score above 0, and every other below.
    zero = scores.new_zeros(len(scores), 1)
    missed = torch.cat([zero, (-scores).masked_fill(truth == 0, -1e4)], 1).logsumexp(1)
    added = torch.cat([zero, scores.masked_fill(truth == 1, -1e4)], 1).logsumexp(1)
    return (MISS_WEIGHT * missed + added).mean()


def train(question: Question, cases: Sequence[Case]) -> Head:
    torch.manual_seed(0)
    cases = [*cases, *derived(question, cases)] if question.evidence else cases
    texts, truth = _encoded(question, cases), _truth(question, cases)
    recipe, sample = RECIPES.get(question.id, Recipe()), [part for text in texts[::5] for part in text]
    head = Head(torch.cat(sample).float(), recipe.token_width, len(question.labels))
    batches = [batch for _ in range(recipe.epochs) for batch in torch.randperm(len(texts)).split(BATCH)]
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, len(batches), pct_start=0.1)
    for batch in batches:
        optimizer.zero_grad()
        _loss(head([texts[index] for index in batch]), truth[batch], question.multiple).backward()
        optimizer.step()
        schedule.step()
    head.eval()
    head.output.bias.data += torch.tensor([recipe.boosts.get(label, 0.0) for label in question.labels])
    head.output.bias.data -= recipe.margin
    return head


def accuracy(head: Head, question: Question, cases: Sequence[Case]) -> float:
    with torch.no_grad():
        scores = head(_encoded(question, cases))
    read = scores > 0 if question.multiple else scores == scores.amax(1, keepdim=True)
    return float((read == _truth(question, cases).bool()).all(1).float().mean())


def save(head: Head, question: Question, path: Path) -> None:
    arrays: dict[str, Any] = {"center": head.center.numpy(), "spread": head.spread.numpy()}
    for name in HEAD_LAYERS:
        weights, bias = (tensor.detach().numpy() for tensor in getattr(head, name).parameters())
        scale = np.abs(weights).max(axis=1) / 127
        rounded = np.ascontiguousarray(np.round(weights.T / scale), np.int8)
        arrays |= {name: rounded, f"{name}_scale": scale, f"{name}_bias": bias}
    encoder = DEBERTA if question.evidence else MPNET
    about: dict[str, Any] = {"format_version": HEAD_FORMAT, "encoder": encoder.revision, "layers": LAYERS}
    np.savez_compressed(path, labels=list(question.labels), **about, **arrays)


def _truth(question: Question, cases: Sequence[Case]) -> torch.Tensor:
    return torch.tensor([[float(label in case.labels) for label in question.labels] for case in cases])


def _encoded(question: Question, cases: Sequence[Case]) -> list[Text]:
    texts = [parts_of(case.text, question) for case in cases]
    if question.evidence:
        return _cross_encoded(texts, [case.asked(question).given_evidence() for case in cases])
    with _stored(MPNET) as stored:
        if new := sorted({part for text in texts for part in text if part not in stored}):
            for part, vectors in zip(new, _encoder().encode(new), strict=True):
                stored[part] = vectors.astype(np.float16)
        return [[torch.from_numpy(stored[part]) for part in text] for text in texts]


def _cross_encoded(texts: Sequence[Sequence[str]], evidence: Sequence[Sequence[str]]) -> list[Text]:
    finder = EvidenceFinder(_encoder())
    with _stored(DEBERTA) as stored:

        def encoded(part: str, given: Sequence[str]) -> torch.Tensor:
            if (key := digest([part, given])) not in stored:
                nearest = finder.nearest(next(_encoder().encode([part])), given)
                stored[key] = _cross_encoder().encode(part, nearest).astype(np.float16)
            return torch.from_numpy(stored[key])

        return [[encoded(part, given) for part in text] for text, given in zip(texts, evidence, strict=True)]


def _stored(model: Pretrained) -> shelve.Shelf[Any]:
    """Encoding takes most of the time, so the vectors are kept in the user's cache folder."""
    folder = user_cache_path("strategist", appauthor=False, ensure_exists=True)
    return shelve.open(str(folder / "-".join(map(str, ["vectors", model.revision[:8], *LAYERS]))))


_encoder, _cross_encoder = cache(Encoder), cache(CrossEncoder)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("simulator")
    parser.add_argument("questions", nargs="*", help="default: all that have test cases")
    parser.add_argument("--examples", type=Path, default=EXAMPLES)
    parser.add_argument("--hold-out", metavar="WRITER", action="append", default=[])
    arguments = parser.parse_args()
    world = SIMULATORS.get(arguments.simulator)()
    if not isinstance(world, ReadingSimulator):
        parser.error(f"{world.id} asks no questions about text")
    for question in world.questions:
        if question.cases and question.id in (arguments.questions or [question.id]):
            ((_, cases),) = read_cases(arguments.examples / world.id / f"{question.id}.csv", [question])
            held = [case for case in cases if case.columns.get("writer") in arguments.hold_out]
            head = train(
                question, [case for case in cases if case.columns.get("writer") not in arguments.hold_out]
            )
            if arguments.hold_out:
                print(f"{question.id}: {accuracy(head, question, held):.1%} of {len(held):,} held out")
            else:
                save(head, question, question.cases.with_suffix(".npz"))
                print(f"{question.id}: trained on {len(cases):,} examples")


if __name__ == "__main__":
    main()
