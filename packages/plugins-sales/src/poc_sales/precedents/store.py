"""Reads a precedent store. Nothing here can change one."""

from __future__ import annotations

import math
import sqlite3
import threading
import weakref
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from poc import BadInput
from poc_sales.precedents.build import APPLICATION_ID, STORE_FORMAT, fill, tag_of
from poc_sales.precedents.cases import Case, Cohort, Identity, prefixes_in, scopes_of, terms_in
from poc_sales.precedents.lift import TUNING, Evidence, Tally, evidence_from

NEIGHBOURS = 20
# Ranking every match would take time in proportion to the store. These bound the work instead.
_MOST_TERMS = 6
_PER_TERM = 30
_READ_TERMS = 200

_OWN = "SELECT id FROM conversations WHERE name = :name OR opening = :opening"
_OWN_TALLIES = f"""
SELECT cohort, move, count(DISTINCT c.id), count(DISTINCT CASE WHEN won THEN c.id END)
FROM conversations c JOIN precedents p ON p.conversation = c.id
WHERE c.id IN ({_OWN}) AND state = :state GROUP BY cohort, move
"""
_MATCHES = f"""
SELECT p.id, c.id, state, move, heard.text, said.text, won
FROM search CROSS JOIN precedents p ON p.id = search.rowid JOIN conversations c ON c.id = p.conversation
JOIN texts heard ON heard.id = p.heard JOIN texts said ON said.id = p.said
WHERE search MATCH :query AND c.id NOT IN ({_OWN}) LIMIT {_PER_TERM}
"""


class Precedent(NamedTuple):
    conversation: int
    state: str
    move: str
    heard: str
    said: str
    won: bool


class Query(NamedTuple):
    identity: Identity
    """The scenario being played. Its own precedents are left out of the matches and of every count."""
    cohort: Cohort
    state: str
    heard: str


class Retrieved(NamedTuple):
    evidence: dict[str, Evidence]
    """The evidence for each move."""
    similar: list[Precedent]
    """Precedents from won and lost conversations, one from each, the most similar first."""


class PrecedentStore:
    """A read-only, thread-safe store. `digest` is a hash of its content, and `size` counts its precedents."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self._database, self._lock, self.name = database, threading.Lock(), name
        weakref.finalize(self, database.close)
        (kind,), (version,) = (
            self._rows(f"PRAGMA {field}")[0] for field in ("application_id", "user_version")
        )
        if kind != APPLICATION_ID:
            raise BadInput(f"{name} is not a precedent store. Make one with `poc mine`.")
        if version > STORE_FORMAT:
            raise BadInput(f"{name} has format {version}. Upgrade Strategist to read it.")
        self._terms_in = prefixes_in if version == 1 else terms_in
        self.digest: str
        self.origin: str
        self.size: int
        self.digest, self.origin, self.size = self._rows("SELECT digest, origin, precedents FROM about")[0]

    def __deepcopy__(self, memo: dict[int, Any]) -> PrecedentStore:
        """The store is read-only, so forks of an engine share it."""
        return self

    @classmethod
    def open(cls, path: Path) -> PrecedentStore:
        try:
            uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
            return cls(sqlite3.connect(uri, uri=True, check_same_thread=False), str(path))
        except sqlite3.Error as error:
            raise BadInput(f"Cannot open the precedent store {path}: {error}.") from None

    @classmethod
    def of(cls, cases: Sequence[Case], origin: str) -> PrecedentStore:
        """A store that lives in memory."""
        database = sqlite3.connect(":memory:", check_same_thread=False)
        fill(database, cases, origin)
        return cls(database, origin)

    def retrieve(self, query: Query) -> Retrieved:
        """Find the precedents for the customer's state. Closer cohorts and similar messages weigh more."""
        scopes = scopes_of(query.cohort)
        nested = [*self._tallies(query, scopes), {}]
        rings = [
            {move: tally.plus(inner.get(move, Tally()), -1) for move, tally in outer.items()}
            for outer, inner in pairwise(nested)
        ]
        nearest = max((depth for depth, tallies in enumerate(nested) if tallies), default=0)
        groups = [(TUNING.closeness ** max(0, nearest - depth), ring) for depth, ring in enumerate(rings)]
        similar = self._similar(query, scopes)
        alike: dict[str, Tally] = defaultdict(Tally)
        for precedent in similar:
            alike[precedent.move] = alike[precedent.move].plus(Tally(1, precedent.won))
        # The similar ones are among those already counted: they add weight, and no conversations.
        evidence = {
            move: found._replace(n=nested[0][move].n, wins=nested[0][move].wins)
            for move, found in evidence_from([*groups, (1.0, alike)]).items()
        }
        return Retrieved(evidence, similar)

    def _tallies(self, query: Query, scopes: Sequence[str]) -> list[dict[str, Tally]]:
        own = self._rows(_OWN_TALLIES, {**query.identity._asdict(), "state": query.state})
        nested = []
        for scope in scopes:
            rows = self._rows(
                "SELECT move, n, wins FROM tallies WHERE state = ? AND scope = ?", (query.state, scope)
            )
            tallies = {move: Tally(n, wins) for move, n, wins in rows}
            for cohort, move, n, wins in own:
                if cohort.startswith(scope):
                    tallies[move] = tallies[move].plus(Tally(n, wins), -1)
            nested.append({move: tally for move, tally in tallies.items() if tally.n})
        return nested

    def _similar(self, query: Query, scopes: Sequence[str]) -> list[Precedent]:
        """The most similar precedents, from the narrowest cohort first and then from wider ones."""
        words = sorted(self._terms_in(query.heard))[:_READ_TERMS]
        counts = self._rows(f"SELECT n, term FROM terms WHERE term IN ({','.join('?' * len(words))})", words)
        rarity = {term: math.log(1 + self.size / n) for n, term in sorted(counts)}
        # Where no precedent shares a word with the message, any from the same state will do.
        return self._nearest(query, scopes, rarity) or self._nearest(query, scopes, {})

    def _nearest(self, query: Query, scopes: Sequence[str], rarity: dict[str, float]) -> list[Precedent]:
        chosen: dict[int, Precedent] = {}
        for scope in reversed(scopes):
            tag, found = tag_of(query.state, scope), {}
            for match in [f'"{tag}" "{term}"' for term in list(rarity)[:_MOST_TERMS]] or [f'"{tag}"']:
                for key, *fields, won in self._rows(_MATCHES, {**query.identity._asdict(), "query": match}):
                    found[key] = Precedent._make((*fields, bool(won)))
            texts = {precedent.heard for precedent in found.values()}
            likeness = {text: _likeness(self._terms_in(text), rarity) for text in texts}
            for precedent in sorted(found.values(), key=lambda p: -likeness[p.heard]):
                chosen.setdefault(precedent.conversation, precedent)
                if len(chosen) == NEIGHBOURS:
                    return list(chosen.values())
        return list(chosen.values())

    def _rows(self, sql: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise BadInput(f"{self.name} is not a precedent store, or is damaged: {error}.") from None


def _likeness(terms: set[str], rarity: Mapping[str, float]) -> float:
    """A similarity score: shared words weighted by rarity, and discounted for a long text."""
    return math.fsum(rarity[term] for term in terms & rarity.keys()) / math.sqrt(len(terms) + 1)
