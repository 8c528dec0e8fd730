"""Recognises the language of a chat that does not state it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

from poc.reading import tokens
from poc_sales.reading.cues import FUNCTION_WORDS

_READ_CHARS = 600
_LEAST_WORDS = 8
_ENGLISH_GRAMMAR = 0.2
"""A text with this share of English grammar words is English, which spares loading the identifier."""
_PLAINLY_ENGLISH = 0.3
"""The share that is enough among the pieces between spaces, which are quicker to count."""
_LEAST_CONFIDENCE = 0.95
_LANGUAGES = "ar cs da de el en es fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi zh"


def language_of(texts: Iterable[str]) -> str:
    """The ISO 639-1 code. English unless the texts plainly show another language."""
    text = " ".join(texts)[:_READ_CHARS]
    pieces = text.lower().split()
    if sum(map(FUNCTION_WORDS.__contains__, pieces)) >= max(_LEAST_WORDS, _PLAINLY_ENGLISH * len(pieces)):
        return "en"
    words = [word for word in tokens(text) if word[0].isalpha()]
    if sum(map(FUNCTION_WORDS.__contains__, words)) >= _ENGLISH_GRAMMAR * len(words):
        return "en"
    if len(words) < _LEAST_WORDS and text.isascii():
        return "en"
    language, confidence = _identifier().classify(text)
    return str(language) if confidence >= _LEAST_CONFIDENCE else "en"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES.split())
    return identifier
