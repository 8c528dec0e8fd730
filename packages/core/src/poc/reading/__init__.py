"""Readers answer a world's questions about text, so that its rules never see it. See docs/readers.md."""

from poc.reading.question import Answer, Label, Question
from poc.reading.reader import Reader, ReaderFailed, ReaderSpec, register_reader
from poc.reading.text import Phrases, sentences, stem, tokens

__all__ = [
    "Answer",
    "Label",
    "Phrases",
    "Question",
    "Reader",
    "ReaderFailed",
    "ReaderSpec",
    "register_reader",
    "sentences",
    "stem",
    "tokens",
]
