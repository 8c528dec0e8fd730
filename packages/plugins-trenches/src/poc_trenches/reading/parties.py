"""Works out who did it to whom, from the theatre's names in a headline. It is the same for every reader."""

from __future__ import annotations

import re
from collections.abc import Sequence

from poc_trenches.reading.grammar import Parse
from poc_trenches.reading.lexicon import Mark
from poc_trenches.state import ESCALATING

_PASSIVE = re.compile(r"ed$|^(hit|struck|sunk|shot|ablaze)")


def author_of(found: Parse, violent: bool) -> str | None:
    """The actor behind escalating news, if the headline says. The others that it names are the targets."""
    actors = [mark for mark in found.marks if "actor" in mark.roles]
    if not actors:
        return None
    if found.deed:
        author = _blamed(found.marks, actors) or _doer(actors, found.deed.mark)
    elif violent or not any(cue.sign == ESCALATING for cue in found.cues):
        # The reader saw an act that the word lists do not know. "From" may then be a mere place.
        marks = [mark for mark in found.marks if violent or mark.word != "from"]
        author = _blamed(marks, actors) or _subject(found.words, actors, violent)
    else:
        return None
    return author.roles["actor"] if author else None


def _blamed(marks: Sequence[Mark], actors: Sequence[Mark]) -> Mark | None:
    for mark in marks:
        for actor in actors:
            if "blames" in mark.roles and 0 < actor.place - mark.place <= len(mark.word.split()) + 1:
                return actor
    return None


def _doer(actors: Sequence[Mark], deed: Mark) -> Mark | None:
    before = [actor for actor in actors if actor.place < deed.place and actor.clause == deed.clause]
    after = [actor for actor in actors if actor.place > deed.place]
    return before[0] if before and (after or not _PASSIVE.search(deed.word)) else None


def _subject(words: Sequence[str], actors: Sequence[Mark], violent: bool) -> Mark | None:
    """By word order alone: the first name in "Iran pummels Israel" or "Iran pummels tanker"."""
    first = actors[0]
    end = first.place + len(first.word.split())
    other = next((actor for actor in actors if actor.roles["actor"] != first.roles["actor"]), None)
    if other:
        return first if other.clause == first.clause and other.place > end else None
    rest = words[end:]
    is_active = len(rest) > 1 and rest[0].endswith("s") and not any(map(_PASSIVE.search, rest))
    return first if violent and is_active else None
