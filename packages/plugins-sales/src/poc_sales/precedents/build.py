"""Writes a precedent store."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from poc import BadInput
from poc.files import replacing
from poc_sales.precedents.cases import Case, digest, scopes_of, terms_in

STORE_FORMAT = 2
APPLICATION_ID = int.from_bytes(b"PoCp")

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {STORE_FORMAT};
CREATE TABLE about (digest TEXT, origin TEXT, precedents INTEGER);
CREATE TABLE conversations (id INTEGER PRIMARY KEY, name TEXT, opening TEXT, cohort TEXT, won INTEGER);
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE precedents (
    id INTEGER PRIMARY KEY, conversation INTEGER, state TEXT, move TEXT, heard INTEGER, said INTEGER
);
CREATE TABLE tallies (
    state TEXT, scope TEXT, move TEXT, n INTEGER, wins INTEGER, PRIMARY KEY (state, scope, move)
) WITHOUT ROWID;
CREATE TABLE terms (term TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(words, content='', columnsize=0, detail=none, tokenize=ascii);
CREATE INDEX by_name ON conversations (name);
CREATE INDEX by_opening ON conversations (opening);
CREATE INDEX by_conversation ON precedents (conversation);
"""


def tag_of(state: str, scope: str) -> str:
    """The search token for a state within a group of customers. Its digit keeps it apart from words."""
    return "0" + digest(f"{state}\t{scope}")


def write_store(path: Path, cases: Sequence[Case], origin: str) -> None:
    """Write a store atomically. An engine that has the old file open keeps reading the old one."""
    with replacing(path) as partial:
        try:
            with closing(sqlite3.connect(partial)) as database:
                fill(database, cases, origin)
                database.execute("VACUUM")
        except sqlite3.OperationalError as error:
            raise BadInput(f"Cannot write {path}: {error}.") from None


def fill(database: sqlite3.Connection, cases: Sequence[Case], origin: str) -> None:
    # Retrieval stops at the first matches. In this order they are a fair sample, whatever the export's order.
    ordered = sorted(((digest(ascii(case)), case) for case in cases), key=lambda pair: pair[0])
    texts: dict[str, int] = {}
    uses, wins, terms = Counter[tuple[str, str, str]](), Counter[tuple[str, str, str]](), Counter[str]()
    conversations, index = [], []
    precedents: list[tuple[object, ...]] = []
    for number, (_, case) in enumerate(ordered):
        scopes = scopes_of(case.cohort)
        conversations.append((number, *case.identity, scopes[-1], case.won))
        made = {(step.state, scope, step.move) for step in case.steps for scope in scopes}
        uses.update(made)
        wins.update(made if case.won else ())
        for step in case.steps:
            words = terms_in(step.heard)
            terms.update(words)
            index.append(
                (len(precedents), " ".join([*(tag_of(step.state, s) for s in scopes), *sorted(words)]))
            )
            heard, said = (texts.setdefault(text, len(texts)) for text in (step.heard, step.said))
            precedents.append((len(precedents), number, step.state, step.move, heard, said))
    whole = sha256("".join(key for key, _ in ordered).encode()).hexdigest()[:16]
    database.executescript(_SCHEMA)
    with database:
        database.execute("INSERT INTO about VALUES (?, ?, ?)", (whole, origin, len(precedents)))
        database.executemany("INSERT INTO conversations VALUES (?, ?, ?, ?, ?)", conversations)
        database.executemany("INSERT INTO texts (text, id) VALUES (?, ?)", texts.items())
        database.executemany("INSERT INTO precedents VALUES (?, ?, ?, ?, ?, ?)", precedents)
        tallies = sorted((*key, n, wins[key]) for key, n in uses.items())
        database.executemany("INSERT INTO tallies VALUES (?, ?, ?, ?, ?)", tallies)
        database.executemany("INSERT INTO terms VALUES (?, ?)", sorted(terms.items()))
        database.executemany("INSERT INTO search (rowid, words) VALUES (?, ?)", index)
        database.execute("INSERT INTO search (search) VALUES ('optimize')")
