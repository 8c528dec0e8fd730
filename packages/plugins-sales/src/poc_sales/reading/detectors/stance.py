"""Decides whether a reply says yes, says no or leaves the matter open.

Cues ("sign me up", "not interested", "let me think") are found clause by clause. A cue is void when it
is negated, hedged, reported, asked about or made conditional. Of those that stand, the last decides.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto

from poc.files import Content
from poc_sales.reading.detectors.clauses import Clause, split
from poc_sales.reading.detectors.phrasebook import Phrasebook, Vocabulary

# In characters. Looking no further from a cue keeps the time linear in a message without punctuation.
REACH = 120


class Stance(Enum):
    YES = auto()
    NO = auto()
    OPEN = auto()


class _Sign(Enum):
    """What a clause contributes."""

    COMMIT = auto()
    WISH = auto()
    CONTRAST = auto()
    REFUSE = auto()
    DEFER = auto()
    RETRACT = auto()
    WOULD_COMMIT = auto()
    APPROVE = auto()
    PARTING = auto()
    BARE_YES = auto()
    BARE_NO = auto()
    RESERVATION = auto()
    REMARK = auto()


_BARE = {_Sign.BARE_YES: Stance.YES, _Sign.BARE_NO: Stance.NO}
# Cues that mean the same in a question or under a condition.
_PLAIN_CUES = {
    "retract": _Sign.RETRACT,
    "defer": _Sign.DEFER,
    "haggle": _Sign.DEFER,
    "postpone": _Sign.WOULD_COMMIT,
    "parting": _Sign.PARTING,
    "refuse_request": _Sign.REFUSE,
}
_CUES = (*_PLAIN_CUES, "commit_request", "balk", "refuse", "commit", "approve")
_RARE_CUES = ("retract", "parting", "refuse_request", "commit_request", "balk", "approve")
"""These share a screen. With `commit` and `refuse`, they are all the cues that can decide."""
_REMAINING_CUES = tuple(kind for kind in _CUES if kind not in _RARE_CUES)


class _Grammar(Content):
    parts: dict[str, list[str]]
    cues: dict[str, list[str]]
    scope: dict[str, list[str]]


def shared_patterns() -> dict[str, list[str]]:
    """The lists of `stance.toml`, for other detectors to refer to."""
    grammar = _Grammar.beside(__file__)
    return grammar.parts | grammar.cues | grammar.scope


class StanceReader:
    """Reads replies to one kind of request, given the words for it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        grammar = _Grammar.beside(__file__)
        book = Phrasebook(grammar.parts | grammar.cues | grammar.scope | vocabulary.model_dump())
        self._cue = {kind: book.screened(f"<{kind}>") for kind in _CUES}
        self._may_be_rare = book.screened("|".join(f"<{kind}>" for kind in _RARE_CUES)).may_match
        self._scope = {name: book.screened(f"<{name}>") for name in grammar.scope}

    def read(self, text: str) -> Stance:
        sentences = list(split(text or ""))
        words = "\n".join([clause.words for sentence in sentences for clause in sentence])
        if (idiom := self._scope["idiom"]).may_match(words):
            sentences = [[c._replace(words=idiom.sub("_", c.words)) for c in one] for one in sentences]
            words = "\n".join([clause.words for sentence in sentences for clause in sentence])
        # Most messages end here: without a cue, only a bare yes or no at the end can decide.
        if (
            self._cue["commit"].may_match(words)
            or self._cue["refuse"].may_match(words)
            or self._may_be_rare(words)
        ):
            return self._weighed(sentences)
        is_remark = self._bare(words.rpartition("\n")[2]) is _Sign.REMARK
        return Stance.OPEN if is_remark else self._weighed(sentences)

    def _weighed(self, sentences: list[list[Clause]]) -> Stance:
        firm: Stance | None = None
        wished = False
        soft: list[_Sign] = []
        for sentence in sentences:
            for sign in self._signs(sentence):
                if sign is _Sign.RETRACT:
                    firm, soft = None, []
                elif sign in (_Sign.COMMIT, _Sign.WISH):
                    wished = sign is _Sign.WISH and (wished or firm is not Stance.YES)
                    firm = Stance.YES
                elif sign is _Sign.CONTRAST and wished and firm is Stance.YES:
                    firm = Stance.OPEN  # "I'd love to, but ..."
                elif sign is _Sign.REFUSE:
                    firm = Stance.NO
                elif sign is _Sign.DEFER or (sign is _Sign.WOULD_COMMIT and firm is not Stance.YES):
                    firm = Stance.OPEN
                else:
                    soft.append(sign)
        return firm or _from_soft_signs(soft)

    def _has(self, name: str, words: str) -> bool:
        return self._scope[name].search(words) is not None

    def _signs(self, sentence: list[Clause]) -> Iterator[_Sign]:
        if len(sentence) == 1 and self._has("proviso", sentence[0].words):
            yield _Sign.DEFER
        for clause, conditional in zip(sentence, self._conditional(sentence), strict=True):
            asked = clause.asked or self._has("question", clause.words)
            cues = list(self._cues(clause.words, asked=asked, conditional=conditional))
            if clause.contrast and not cues:
                yield _Sign.CONTRAST
            yield from cues
            if _Sign.APPROVE not in cues:
                retracted = _Sign.RETRACT in cues
                standing = self._cue["retract"].pattern.split(clause.words)[-1] if retracted else clause.words
                if asked or conditional or self._has("objection", standing):
                    yield _Sign.RESERVATION
                elif sign := self._bare(standing):
                    yield sign

    def _conditional(self, sentence: list[Clause]) -> list[bool]:
        """A condition covers all that precedes it in the sentence, and what follows up to a "but"."""
        marked = [self._has("condition", clause.words) for clause in sentence]
        last = max((index for index, mark in enumerate(marked) if mark), default=-1)
        whole = self._has("bargain", " ".join(clause.words for clause in sentence))
        covered, running = [], False
        for index, clause in enumerate(sentence):
            running = marked[index] or (running and not clause.contrast)
            covered.append(whole or running or index < last)
        return covered

    def _cues(self, words: str, *, asked: bool, conditional: bool) -> Iterator[_Sign]:
        for kind, cue in self._found(words):
            start = max(0, cue.start() - REACH)
            before, after = words[start : cue.start()].rstrip(), words[cue.end() : cue.end() + REACH]
            if self._has("negation", before) or self._has("reported", before):
                continue
            if kind in _PLAIN_CUES:
                yield _PLAIN_CUES[kind]
            elif not asked or kind == "commit_request":
                unsure = conditional or self._has("hedge", before) or self._has("trailing_hedge", after)
                sign = self._weigh(kind.removesuffix("_request"), after, unsure=unsure)
                yield _Sign.WISH if sign is _Sign.COMMIT and self._has("wish", cue[0]) else sign

    def _found(self, words: str) -> Iterator[tuple[str, re.Match[str]]]:
        """The cues from left to right, without overlaps. Of two that start together, the first kind wins."""
        kinds = _CUES if self._may_be_rare(words) else _REMAINING_CUES
        found = {kind: match for kind in kinds if (match := self._cue[kind].search(words))}
        while found:
            kind, first = min(found.items(), key=lambda pair: pair[1].start())
            yield kind, first
            end = first.end()
            later = {k: m if m.start() >= end else m.re.search(words, end) for k, m in found.items()}
            found = {kind: match for kind, match in later.items() if match}

    def _weigh(self, kind: str, after: str, *, unsure: bool) -> _Sign:
        if kind == "approve":
            return _Sign.RESERVATION if unsure else _Sign.APPROVE
        if self._has("aside", after):
            return _Sign.REMARK
        if kind != "commit":
            limited = kind == "balk" and self._has("limit", after)
            return _Sign.RESERVATION if unsure or limited else _Sign.REFUSE
        if self._has("elsewhere", after):
            return _Sign.RESERVATION if unsure else _Sign.REFUSE
        return _Sign.WOULD_COMMIT if unsure or self._has("later", after) else _Sign.COMMIT

    def _bare(self, words: str) -> _Sign | None:
        """What a clause says apart from its cues, or None if it holds only courtesies."""
        rest = " ".join(self._scope["courtesy"].sub("", words).split())
        if self._scope["bare_yes"].pattern.fullmatch(rest):
            return _Sign.BARE_YES
        if self._scope["bare_no"].pattern.fullmatch(rest):
            return _Sign.BARE_NO
        return _Sign.REMARK if rest else None


def _from_soft_signs(signs: list[_Sign]) -> Stance:
    """A bare yes or no may answer any question, so it counts only alone or as the last word."""
    said = set(signs)
    if _Sign.PARTING in said and said.isdisjoint((_Sign.APPROVE, _Sign.BARE_YES)):
        return Stance.NO
    signs = [sign for sign in signs if sign is not _Sign.PARTING]
    if _Sign.CONTRAST in said and signs[-1] in _BARE:
        return _BARE[signs[-1]]  # "It's a fine offer, but no."
    if _Sign.RESERVATION in signs or _Sign.CONTRAST in signs:
        return Stance.OPEN
    if _Sign.APPROVE in signs:
        return Stance.YES
    if not signs or _Sign.REMARK in signs:
        return Stance.OPEN
    return _BARE[signs[-1]]
