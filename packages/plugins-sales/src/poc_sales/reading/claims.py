"""The `words` grammar for a claim: whether a sentence says what a fact sheet says, in much the same words.

Each clause must have a fact that holds most of its words, in a like order, with the same figures and the
same negation. The word lists are in `claims.toml`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from poc.files import Content
from poc.reading import Answer, stem
from poc_sales.reading.cues import ASKING, FUNCTION_WORDS
from poc_sales.reading.figures import plain
from poc_sales.word_sets import Words

_LEAST_SHARED = 2
_LEAST_COVERED = 0.6
"""The share of a clause's words that its fact must have."""
_MOST_NEW = 2
"""Words in a sentence that its facts lack."""
_JUMPS_PER_WORD = 0.34
_SWAP = 0.6
"""What two neighbours that change places count for, where a jump counts 1."""
_NEAR = 3
"""Two words are in a fact's order if the second comes this soon after the first."""
_LEAST_CHAT = 0.3
_CANDIDATES = 4
_STATEMENT_END = re.compile(r", (?:and|but|while|so) |; ")
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:'[a-z]+)?|[,;:.!?()—–%]")
_FREE_OF = re.compile(r"\b([a-z]+)-free\b")
_IDLE_ALL = re.compile(r"(?<=are )all |\ball (?=that|you|set|right)")
_MONEY = re.compile(r"[$€£₪¥₹%]|\b(?:dollars|euros|pounds|quid|bucks|percent)\b")
_DISCLAIMS = re.compile(
    r"^(?:so )?you(?: said| say| mentioned| told|'re saying)\b"
    r"|\bi(?: don't| do not|'m not| am not| can't| cannot) (?:know|sure|certain|say|confirm)\b(?!.* but )"
)
"""It repeats the customer, or admits not knowing."""
_PERSONAL = re.compile(r"\b(?:i|i'm|i'd|i've|me|my|let's)\b|^so\b|^(?:can|could) do\b")
_COMMITS = re.compile(r"\b(?:we|we'll|we're|we've|our|i(?: can|'ll| will| promise| guarantee))\b(?!')")


class _Lists(Content):
    padding: Words
    negations: Words
    sweeping: Words
    conditions: Words
    opposites: Words
    synonyms: Words
    breaks: Words
    before_verbs: Words
    courtesy: Words
    offering: Words
    numbers: dict[str, int]
    days: dict[str, int]


_LISTS = _Lists.beside(__file__)
_SYNONYMS = {stem(word): stem(group.split("/")[0]) for group in _LISTS.synonyms for word in group.split("/")}
_SIDES = {"we": "you", "you": "we"}
_NEGATION, _BREAK = "-", "|"


def _root(word: str) -> str:
    return _SYNONYMS.get(stem(word), stem(word))


_PADDING, _SWEEPING, _COURTESY, _OFFERING = (
    frozenset(map(_root, words))
    for words in (_LISTS.padding, _LISTS.sweeping, _LISTS.courtesy, _LISTS.offering)
)
_OPPOSITES = [frozenset(pair.split("/")) for pair in sorted(_LISTS.opposites)]
_TELLING = _LISTS.conditions.union(*_OPPOSITES)


class _Clause(NamedTuple):
    terms: list[str]
    """The stems of its meaningful words, and its figures in digits."""
    verbs: set[str]
    """The terms that stand where a verb or an adverb would."""
    negations: list[int]
    """For each negation, the number of terms before it."""
    figures: set[tuple[str, str]]
    """Each figure with the term after it. A length of time is in days."""
    telling: set[str]
    """Its conditions, its words that have an opposite, and its verbs after `we` or `you`."""


class _Fact(NamedTuple):
    """A sentence of the sheet, or one of the statements that it joins."""

    clauses: list[_Clause]
    places: dict[str, list[int]]
    figures: set[tuple[str, str]]
    telling: set[str]
    whole: Mapping[str, bool]
    """The terms of the sentence that it is part of, and whether each follows a negation."""


class _Sheet(NamedTuple):
    facts: list[_Fact]
    holders: dict[str, list[int]]
    """For each term, the facts that have it."""
    quotations: frozenset[str]


def check_claim(text: str, context: Mapping[str, Any]) -> Answer:
    """The label of the question `claim` for one sentence. `context["facts"]` is the sheet."""
    return {_label(text, _sheet(tuple(context.get("facts", ())))): 1.0}


def _label(text: str, sheet: _Sheet) -> str:
    text = plain(text).strip()
    if text in sheet.quotations:
        return "supported"
    if text.rstrip("!\"')").endswith("?") or text.startswith(ASKING):
        return "none"
    clauses = _clauses(text)
    if _all_backed(clauses, sheet):
        return "supported"
    return "none" if _is_chat(text, clauses, sheet) else "unsupported"


def _is_chat(text: str, clauses: Sequence[_Clause], sheet: _Sheet) -> bool:
    """Whether a sentence that no fact backs is a courtesy or an offer, and so no claim at all."""
    terms = [term for clause in clauses for term in clause.terms]
    words = [term for term in terms if not term[0].isdigit()]
    personal, commits = _PERSONAL.search(text), _COMMITS.search(text)
    if len(words) < len(terms) and (_MONEY.search(text) or personal):
        others = [word for word in words if word not in _OFFERING and word not in _COURTESY]
        if len(others) <= (2 if personal else 0):
            return True
    if len(terms) < _LEAST_SHARED:
        return _SWEEPING.isdisjoint(terms)
    if _DISCLAIMS.search(text):
        return True
    chat, on_topic = sum(map(_COURTESY.__contains__, words)), sum(map(sheet.holders.__contains__, words))
    if chat >= _LEAST_CHAT * len(terms):
        return True
    return not commits and bool(chat or personal) and on_topic <= chat + bool(personal)


def _all_backed(clauses: Sequence[_Clause], sheet: _Sheet) -> bool:
    stated = [clause for clause in clauses if not _COURTESY.issuperset(clause.terms)]
    has_condition = any(not clause.telling.isdisjoint(_LISTS.conditions) for clause in stated)
    used: list[_Fact] = []
    new = 0
    for clause in stated:
        if len(clause.terms) < _LEAST_SHARED:
            continue
        votes = Counter([number for term in clause.terms for number in sheet.holders.get(term, ())])
        ranked = votes.most_common(_CANDIDATES)
        for number, count in ranked:
            fact = sheet.facts[number]
            keeps_condition = has_condition or fact.telling.isdisjoint(_LISTS.conditions)
            if count == ranked[0][1] and keeps_condition and _backs(fact, clause, sheet):
                used.append(fact)
                new += len(clause.terms) - count
                break
        else:
            return False
    # A single word says nothing alone, so it must come from the fact of another clause.
    alone = [clause for clause in stated if len(clause.terms) < _LEAST_SHARED]
    return bool(used) and new <= _MOST_NEW and all(_continues(used, clause) for clause in alone)


def _continues(used: Sequence[_Fact], clause: _Clause) -> bool:
    """Whether one of these facts has the clause's only word, and denies it if and only if the clause does."""
    (term,) = clause.terms
    return any(fact.whole.get(term) == bool(clause.negations) for fact in used)


def _backs(fact: _Fact, clause: _Clause, sheet: _Sheet) -> bool:
    shared = [term for term in clause.terms if term in fact.places]
    if len(shared) < _LEAST_COVERED * len(clause.terms):
        return False
    for at, term in enumerate(clause.terms):
        if term not in fact.places and not _is_harmless(at, fact, clause, sheet):
            return False
    return (
        _in_order(fact, shared)
        and _same_figures(fact, clause)
        and _same_negation(fact, clause, shared)
        and _same_side(fact, clause)
        and not (clause.telling and any(_opposed(pair, fact, clause) for pair in _OPPOSITES))
    )


def _is_harmless(at: int, fact: _Fact, clause: _Clause, sheet: _Sheet) -> bool:
    """Whether a word that the fact lacks may pass. A paraphrase changes a verb or adds a word on the way.

    A lie changes a figure, adds something at the end, or puts one thing in the place of another.
    """
    term = clause.terms[at]
    if term[0].isdigit() or term in _SWEEPING:
        return False
    if term in clause.verbs or term in fact.whole:
        return True
    if term in sheet.holders or at == len(clause.terms) - 1:
        return False
    before = fact.places.get(clause.terms[at - 1], []) if at else [-1]
    return not any(place + 2 in fact.places.get(clause.terms[at + 1], ()) for place in before)


def _same_figures(fact: _Fact, clause: _Clause) -> bool:
    """Whether no figure has moved to a thing that the fact counts with another."""
    counted = {thing for _, thing in fact.figures}
    return not any(thing in counted for _, thing in clause.figures - fact.figures)


def _same_negation(fact: _Fact, clause: _Clause, shared: Sequence[str]) -> bool:
    """Whether as many negations bear on these words in the fact. "Held with no fee" backs "held" too."""
    words, found = set(shared), 0
    for part in fact.clauses:
        if part.negations and not words.isdisjoint(part.terms):
            # A word that the fact also uses in another clause is not surely the one that is denied.
            own = words.difference(*(other.terms for other in fact.clauses if other is not part))
            own = words if words.issubset(part.terms) else own
            found += sum(not own.isdisjoint(part.terms[at:] or part.terms) for at in part.negations)
    return found == len(clause.negations)


def _same_side(fact: _Fact, clause: _Clause) -> bool:
    """Whether it keeps who does what. "We pay" does not back "you pay"."""
    said = (each.partition(" ") for each in clause.telling - fact.telling)
    return not any(f"{_SIDES[side]} {verb}" in fact.telling for side, _, verb in said if verb)


def _opposed(pair: frozenset[str], fact: _Fact, clause: _Clause) -> bool:
    said, known = pair & clause.telling, pair & fact.telling
    return bool(said and known) and said.isdisjoint(known)


def _in_order(fact: _Fact, shared: Sequence[str]) -> bool:
    """Whether the words keep their neighbours. A paraphrase moves phrases, and nonsense single words."""
    jumps = 0.0
    for first, second in pairwise(shared):
        gaps = [b - a for a in fact.places[first] for b in fact.places[second]]
        if not any(0 < gap <= _NEAR for gap in gaps):
            jumps += _SWAP if -1 in gaps else 1
    return jumps <= _JUMPS_PER_WORD * len(shared)


@lru_cache(maxsize=512)
def _sheet(texts: tuple[str, ...]) -> _Sheet:
    sheet = _Sheet([fact for text in texts for fact in _facts(text)], {}, frozenset(map(plain, texts)))
    for number, fact in enumerate(sheet.facts):
        for term in fact.places:
            sheet.holders.setdefault(term, []).append(number)
    return sheet


@lru_cache(maxsize=4096)
def _facts(text: str) -> list[_Fact]:
    text = plain(text)
    whole = {
        term: any(negation <= at for negation in clause.negations)
        for clause in reversed(_clauses(text))
        for at, term in enumerate(clause.terms)
    }
    return [_fact(part, whole) for part in dict.fromkeys([*_STATEMENT_END.split(text), text])]


def _fact(text: str, whole: Mapping[str, bool]) -> _Fact:
    fact = _Fact(_clauses(text), {}, set(), set(), whole)
    for place, term in enumerate(term for clause in fact.clauses for term in clause.terms):
        fact.places.setdefault(term, []).append(place)
    for clause in fact.clauses:
        fact.figures.update(clause.figures)
        fact.telling.update(clause.telling)
    return fact


def _clauses(text: str) -> list[_Clause]:
    clauses = [clause := _Clause([], set(), [], set(), set())]
    text = _FREE_OF.sub(r"no \1", text) if "-free" in text else text
    for before, word in pairwise(["", *_TOKEN.findall(_IDLE_ALL.sub("", text) if "all " in text else text)]):
        term, terms = _term(word), clause.terms
        if term == _BREAK:
            clauses.append(clause := _Clause([], set(), [], set(), set()))
        elif term == _NEGATION:
            clause.negations.append(len(terms))
        elif terms and terms[-1].isdecimal() and (days := _LISTS.days.get(word.removesuffix("s"))):
            terms[-1:] = [str(int(terms[-1]) * days), "day"]
        elif word == "included" and len(terms) == 1:  # Padding elsewhere, but here it is the whole claim.
            terms.append(word)
            clause.verbs.add(word)
        elif term:
            terms.append(term)
            if before in _LISTS.before_verbs or word.endswith("ly"):
                clause.verbs.add(term)
        if term and before in _SIDES:
            clause.telling.add(f"{before} {term}")
        if word in _TELLING:
            clause.telling.add(word)
    for clause in clauses:
        clause.figures.update(pair for pair in pairwise(clause.terms) if pair[0][0].isdigit())
    return [clause for clause in clauses if clause.terms]


@lru_cache(maxsize=20_000)
def _term(word: str) -> str:
    """A word's stem or figure, a mark for a break or a negation, or nothing if it carries no meaning."""
    if word[0].isdigit():
        return word.replace(",", "")[:20]
    if word == "%":
        return "percent"
    if word in _LISTS.breaks or not word[0].isalpha():
        return _BREAK
    if word in _LISTS.negations or word.endswith("n't"):
        return _NEGATION
    if word in _LISTS.numbers:
        return str(_LISTS.numbers[word])
    if word in _LISTS.sweeping:
        return _root(word)
    return "" if word in FUNCTION_WORDS or _root(word) in _PADDING else _root(word)
