"""Reads a news item: its topic, whether it escalates or calms, who did it to whom, and how grave it is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Signal
from poc_trenches.reading.lexicon import Lexicon, Mark
from poc_trenches.state import CALMING, ESCALATING

_RULES = TUNING.news
_POLARITY = {"violent": 1, "hostile": 1, "trouble": 1, "relief": -1, "bad_if_up": 1, "good_if_up": -1}
_DORMANT = ("bad_if_up", "good_if_up")
_DEEDS = ("violent", "hostile")
_PASSIVE = re.compile(r"ed$|^(hit|struck|sunk|shot|ablaze)")
_BACKGROUND = 0.3
"""The weight of a clause such as "after weeks of fighting"."""
_TURNED_WEIGHT, _DEED_WEIGHT = 2.0, 1.5
"""What was turned round is the point of the headline, and a blow outweighs a hope. Other cues weigh 1."""
_WORD_VOTES, _TAG_VOTES = 2, 3
"""For a topic, by one of its own words in the headline or in a tag. A hint or a background word has 1."""
_GRAVE_ABOVE = 0.5


@dataclass(frozen=True)
class Reading:
    topic: str
    direction: int
    """1 escalating, -1 calming."""
    severity: float
    author: str | None
    targets: tuple[str, ...]
    """Empty where the headline names none."""
    violent: bool


class _Cue(NamedTuple):
    mark: Mark
    kind: str
    sign: int
    weight: float
    negated: bool


def read(lexicon: Lexicon, signal: Signal) -> Reading | None:
    """None if the item has nothing to do with the theatre."""
    marks = lexicon.marks(signal.headline)
    tags = [mark for tag in signal.tags for mark in lexicon.marks(tag)]
    named = _values(marks, "actor") or _values([*tags, *lexicon.marks(signal.region or "")], "actor")
    cues = list(_cues(marks)) or list(_cues(tags))
    topic = _topic(lexicon, marks, tags, bool(named), cues)
    if topic is None or signal.severity == 0:
        return None
    if not cues and not (_values(tags, "topic") and signal.severity > _GRAVE_ABOVE):
        return None  # A mere mention, unless the sender has both tagged it and called it grave.
    direction = _direction(cues)
    leading = max((cue for cue in cues if cue.sign == direction), key=lambda cue: cue.weight, default=None)

    severity = signal.severity * (_RULES.negated if leading and leading.negated else 1)
    for kind, factor in (("grave", _RULES.grave), ("slight", _RULES.slight)):
        severity *= factor if any(kind in mark.roles for mark in (*marks, *tags)) else 1
    deeds = [cue for cue in cues if cue.kind in _DEEDS and cue.sign == direction == ESCALATING]
    author = _author(marks, deeds[0].mark) if deeds else None
    targets = tuple(seat for seat in named if seat != author)
    violent = bool(deeds) and deeds[0].kind == "violent"
    return Reading(topic, direction, min(1.0, severity), author, targets, violent)


def _direction(cues: Sequence[_Cue]) -> int:
    """The weightier side. The first cue breaks a tie, and news without any is bad news."""
    lean = sum(cue.sign * cue.weight for cue in cues)
    if lean:
        return CALMING if lean < 0 else ESCALATING
    return cues[0].sign if cues else ESCALATING


def _values(marks: Iterable[Mark], role: str) -> list[str]:
    return list(dict.fromkeys(mark.roles[role] for mark in marks if role in mark.roles))


def _topic(
    lexicon: Lexicon, marks: Sequence[Mark], tags: Sequence[Mark], named: bool, cues: Sequence[_Cue]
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
    actors = len(_values(marks, "actor"))
    if actors > 1 and cues:
        violent = any(cue.kind == "violent" for cue in cues)
        return lexicon.move_topics.strike if violent else lexicon.move_topics.negotiate
    return None


def _cues(marks: Sequence[Mark]) -> Iterator[_Cue]:
    for clause in dict.fromkeys(mark.clause for mark in marks):
        yield from _clause_cues([mark for mark in marks if mark.clause == clause])


def _clause_cues(marks: Sequence[Mark]) -> Iterator[_Cue]:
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
        yield _Cue(thing, kind, sign, weight * (_BACKGROUND if thing.background else 1), negated)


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


def _author(marks: Sequence[Mark], deed: Mark) -> str | None:
    actors = [mark for mark in marks if "actor" in mark.roles]
    for mark in marks:
        for actor in actors:
            if "blames" in mark.roles and 0 < actor.place - mark.place <= len(mark.word.split()) + 1:
                return actor.roles["actor"]
    before = [actor for actor in actors if actor.place < deed.place and actor.clause == deed.clause]
    after = [actor for actor in actors if actor.place > deed.place]
    if before and (after or not _PASSIVE.search(deed.word)):
        return before[0].roles["actor"]
    return None
