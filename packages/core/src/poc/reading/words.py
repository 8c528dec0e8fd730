"""The `words` reader: it matches phrases, needs no download, and does not understand paraphrase."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from threading import Lock

from cachetools import LRUCache, cached

from poc.reading.question import Answer, Question
from poc.reading.text import Phrases, stem, tokens

_NEGATIONS = frozenset(["no", "not", "never", "cannot", "without", "nor", "neither"])
_NEGATION_REACH = 3
_SHORTEST_KEYWORD = 4


class WordsReader:
    def read(self, texts: Sequence[str], question: Question) -> list[Answer]:
        if grammar := question.grammar:
            return [grammar(text, question.context) for text in texts]
        return [_match(text, question) for text in texts]


def _match(text: str, question: Question) -> Answer:
    """Each label's share of the phrases found. A phrase does not count just after a negation."""
    words = tokens(text)
    hits = Counter(
        label
        for start, _, labels in _phrases(question).find(words)
        if not _is_negated(words[max(0, start - _NEGATION_REACH) : start])
        for label in labels
    )
    if not hits and not question.multiple:
        return {list(question.labels)[-1]: 1 / len(question.labels)}
    return {
        label: count / hits.total() for label, count in hits.most_common(None if question.multiple else 1)
    }


def _is_negated(before: Sequence[str]) -> bool:
    for word in reversed(before):
        if word in _NEGATIONS or word.endswith("n't"):
            return True
        if not word[0].isalnum():
            break
    return False


@cached(LRUCache(64), key=lambda question: question.key, lock=Lock())
def _phrases(question: Question) -> Phrases[str]:
    """A label without phrases gets the longer words that occur only in its own examples."""
    used = {name: tokens(" ".join(label.examples)) for name, label in question.labels.items()}
    groups = [*used.values(), tokens(" ".join(question.counterexamples))]
    users = Counter(found for words in groups for found in set(map(stem, words)))
    entries = []
    for name, label in question.labels.items():
        own = [word for word in used[name] if len(word) >= _SHORTEST_KEYWORD and users[stem(word)] == 1]
        entries += [(" ".join(tokens(phrase)), name) for phrase in label.phrases or own]
    return Phrases(entries)
