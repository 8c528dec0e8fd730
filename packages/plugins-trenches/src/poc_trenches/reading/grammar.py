"""The word rules that the `words` reader uses on a headline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from poc.reading import Answer
from poc_trenches.content.theatre import Theatre, bundled_theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.reading.lexicon import Lexicon, Mark
from poc_trenches.state import CALMING, ESCALATING

RAISES, CALMS, UNRELATED = "raises", "calms", "unrelated"
VIOLENT, NOT_VIOLENT = "violent", "not_violent"

_POLARITY = {"violent": 1, "hostile": 1, "trouble": 1, "relief": -1, "bad_if_up": 1, "good_if_up": -1}
_DORMANT = ("bad_if_up", "good_if_up")
_DEEDS = ("violent", "hostile")
_BACKGROUND = 0.3
"""The weight of a clause such as "after weeks of fighting"."""
_TURNED_WEIGHT, _DEED_WEIGHT = 2.0, 1.5
"""What was turned round is the point of the headline, and a blow outweighs a hope. Other cues weigh 1."""
_WORD_VOTES, _TAG_VOTES = 2, 3
"""For a topic, by one of its own words in the headline or in a tag. A hint or a background word has 1."""
_CACHED_HEADLINES = 512


class Cue(NamedTuple):
    """A word that makes the news good (`sign` -1) or bad (1)."""

    mark: Mark
    kind: str
    sign: int
    weight: float


class Parse(NamedTuple):
    """All that the word rules find in one news item."""

    words: list[str]
    marks: list[Mark]
    named: list[str]
    """The actors in the headline or, if it has none, in the tags and the region."""
    cues: list[Cue]
    deed: Cue | None
    """The first hostile act that is neither denied nor ended."""
    topic: str | None
    has_topic_tag: bool


class HeadlineGrammar:
    """Answers the three questions from one parse. The context may give `tags`, `region` and `severity`."""

    def __init__(self, theatre: Theatre | None = None) -> None:
        """None stands for the bundled theatre, which is then not loaded until a headline is read."""
        self._theatre = theatre

    def __getstate__(self) -> dict[str, Any]:
        """A worker process builds its own lexicon."""
        return {"_theatre": self._theatre}

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self._theatre or bundled_theatre())

    def direction(self, text: str, context: Mapping[str, Any]) -> Answer:
        """A mere mention of a topic is unrelated, unless the sender tagged it and called it grave."""
        found = self.parse(text, context)
        vouched_for = found.has_topic_tag and context.get("severity", 0) > TUNING.news.grave_above
        if found.topic is None or not (found.cues or vouched_for):
            return {UNRELATED: 1.0}
        return {RAISES if _direction(found.cues) == ESCALATING else CALMS: 1.0}

    def topic(self, text: str, context: Mapping[str, Any]) -> Answer:
        found = self.parse(text, context)
        return {found.topic or _general_topic(self.lexicon, found.cues): 1.0}

    def violence(self, text: str, context: Mapping[str, Any]) -> Answer:
        found = self.parse(text, context)
        violent = found.deed and found.deed.kind == "violent" and _direction(found.cues) == ESCALATING
        return {VIOLENT if violent else NOT_VIOLENT: 1.0}

    def parse(self, text: str, context: Mapping[str, Any]) -> Parse:
        return _parse(self.lexicon, text, tuple(context.get("tags", ())), context.get("region"))


@lru_cache(_CACHED_HEADLINES)
def _parse(lexicon: Lexicon, text: str, given_tags: tuple[str, ...], region: str | None) -> Parse:
    words = lexicon.words(text)
    marks = lexicon.marks(words)
    tags = [mark for tag in given_tags for mark in lexicon.tag_marks(tag)]
    place = lexicon.tag_marks(region) if region else []
    named = _values(marks, "actor") or _values([*tags, *place], "actor")
    cues = list(_cues(marks)) or list(_cues(tags))
    deed = next((cue for cue in cues if cue.kind in _DEEDS and cue.sign == ESCALATING), None)
    topic = _topic(lexicon, marks, tags, bool(named), cues)
    return Parse(words, marks, named, cues, deed, topic, bool(_values(tags, "topic")))


def _direction(cues: Sequence[Cue]) -> int:
    """The weightier side. The first cue breaks a tie, and news without any is bad news."""
    lean = sum(cue.sign * cue.weight for cue in cues)
    if lean:
        return CALMING if lean < 0 else ESCALATING
    return cues[0].sign if cues else ESCALATING


def _values(marks: Iterable[Mark], role: str) -> list[str]:
    return list(dict.fromkeys(mark.roles[role] for mark in marks if role in mark.roles))


def _topic(
    lexicon: Lexicon, marks: Sequence[Mark], tags: Sequence[Mark], named: bool, cues: Sequence[Cue]
) -> str | None:
    """A hint, such as "port", counts only beside an actor, a topic's own word or a second hint."""
    votes: Counter[str] = Counter()
    for found, weight in ((marks, _WORD_VOTES), (tags, _TAG_VOTES)):
        for mark in found:
            if "topic" in mark.roles:
                votes[mark.roles["topic"]] += weight if not mark.background else 1
    hints = Counter(mark.roles["hint"] for mark in (*marks, *tags) if "hint" in mark.roles)
    votes.update({topic: count for topic, count in hints.items() if named or votes or count > 1})
    if votes:
        # In "missile hits tanker" the subject is shipping: the topic of strikes in general loses a tie.
        return max(votes, key=lambda topic: (votes[topic], topic != lexicon.move_topics.strike))
    return _general_topic(lexicon, cues) if cues and len(_values(marks, "actor")) > 1 else None


def _general_topic(lexicon: Lexicon, cues: Sequence[Cue]) -> str:
    violent = any(cue.kind == "violent" for cue in cues)
    return lexicon.move_topics.strike if violent else lexicon.move_topics.negotiate


def _cues(marks: Sequence[Mark]) -> Iterator[Cue]:
    for clause in dict.fromkeys(mark.clause for mark in marks):
        yield from _clause_cues([mark for mark in marks if mark.clause == clause])


def _clause_cues(marks: Sequence[Mark]) -> Iterator[Cue]:
    """A thing is good or bad, a word such as "ends" turns the nearest thing round, and a negation all."""
    kinds = {mark.place: kind for mark in marks for kind in reversed(_POLARITY) if kind in mark.roles}
    things = [mark for mark in marks if mark.place in kinds]
    turned: dict[int, int] = {}
    for mark in marks:
        if things and mark.place not in kinds and ("lowers" in mark.roles or "raises" in mark.roles):
            lowers = "lowers" in mark.roles
            subjects = [thing for thing in things if not _is_victim(thing, mark, kinds)]
            nearest = min(subjects, key=lambda thing: _distance(mark, thing, kinds))
            turned[nearest.place] = turned.get(nearest.place, 1) * (-1 if lowers else 1)
    for thing in things:
        kind = kinds[thing.place]
        if kind in _DORMANT and thing.place not in turned:
            continue
        negated = any(
            ("negations" in mark.roles and (mark.place < thing.place or thing.place in turned))
            or ("retractions" in mark.roles and mark.place > thing.place)
            or (mark.word in ("not", "never") and kind == "relief")
            for mark in marks
        )
        sign = _POLARITY[kind] * turned.get(thing.place, 1) * (-1 if negated else 1)
        weight = _TURNED_WEIGHT if thing.place in turned else _DEED_WEIGHT if kind in _DEEDS else 1.0
        yield Cue(thing, kind, sign, weight * (_BACKGROUND if thing.background else 1))


def _is_victim(thing: Mark, verb: Mark, kinds: dict[int, str]) -> bool:
    """In "attacks on shipping stop" it is not the shipping that stops."""
    after_deed = any(kinds.get(thing.place - gap) in _DEEDS for gap in (2, 3, 4))
    return kinds[thing.place] in _DORMANT and thing.place < verb.place and after_deed


def _distance(verb: Mark, thing: Mark, kinds: dict[int, str]) -> float:
    """A verb's object comes before its subject: in "attack ends truce" it is the truce that ends."""
    gap = thing.place - verb.place
    is_object = gap == 1 and thing.place + 1 not in kinds
    aside = kinds[thing.place] in _DORMANT and gap > 0 and not is_object
    return (gap / 3 if gap > 0 else -gap) + (1.5 if aside else 0)
