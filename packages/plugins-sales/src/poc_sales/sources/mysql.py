"""Scenarios from a messaging platform's MySQL database."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import AbstractContextManager
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from poc import BadInput
from poc.files import Content
from poc_sales.settings import SalesSettings
from poc_sales.sources.mysql_session import Row, RunQuery, read_only_session
from poc_sales.sources.records import checked, opp_meta_of
from poc_sales.word_sets import Words

_OUTCOME = re.compile(r"(?:closed)?[ _-]*(won|lost)")


class _Schema(Content):
    persona_columns: Words
    queries: dict[str, str]
    """Each has a column `_owner`, and `{only}` where a condition on it may go."""
    owners: dict[str, str]


_SCHEMA = _Schema.beside(__file__)
PERSONA_COLUMNS = _SCHEMA.persona_columns
"""The attributes that describe a customer and say nothing of how the conversation went."""


class MySqlScenarioSource:
    """Reads the database that a MySQL option file names, by default the file `POC_MY_CNF`.

    Each call opens its own read-only session, so threads may share a source.
    """

    def __init__(self, option_file: str | Path | None = None) -> None:
        self._option_file = option_file or SalesSettings.read().my_cnf

    def ping(self) -> bool:
        """Whether the opportunities can be read. `load_scenarios` raises the reason if not."""
        try:
            with self._session() as query:
                query("SELECT 1 FROM opportunity LIMIT 1", ())
        except BadInput:
            return False
        return True

    def load_scenarios(self) -> list[dict[str, Any]]:
        """One scenario for each opportunity, in five queries however many there are."""
        with self._session() as query:
            opportunities, profiles, anchors, messages, rules = (
                self._read(query, name)
                for name in ("opportunities", "profiles", "anchors", "messages", "rules")
            )
        rules_of = {company.casefold(): rows for company, rows in rules.items()}
        scenarios = []
        for opp_id, (opportunity, *_) in opportunities.items():
            chat = _chat(messages[opp_id])
            outcome = _OUTCOME.fullmatch(str(opportunity["status"]).strip().lower())
            scenarios.append(
                self._identity(opp_id, opportunity, profiles[opp_id], anchors[opp_id])
                | {
                    "anchor_real": bool(anchors[opp_id]),
                    "business_rules": _rules(rules_of.get(str(opportunity["company"]).casefold(), [])),
                    "seed_messages": chat,
                    "n_messages": len(chat),
                    "real_outcome": outcome[1] if outcome else None,
                    "is_sentinel": False,
                }
            )
        return checked(scenarios, "MySQL table opportunity")

    def fetch_opp_meta(self, opp_id: str) -> dict[str, Any] | None:
        """The opportunity as an engine may see it, so without its status. None if there is none."""
        opp_id = str(opp_id)
        with self._session() as query:
            found, profiles, anchors = (
                self._read(query, name, opp_id)[opp_id] for name in ("opportunities", "profiles", "anchors")
            )
        return opp_meta_of(self._identity(opp_id, found[0], profiles, anchors)) if found else None

    def fetch_messages(self, opp_id: str) -> list[dict[str, Any]]:
        """The whole recording in order, each message with its `direction` and `text`. Empty if unknown."""
        return _chat(self._rows_of("messages", opp_id))

    def fetch_business_rules(self, company: str) -> str:
        """The company's stored rules, or an empty string."""
        with self._session() as query:
            return _rules([row for rows in self._read(query, "rules", company).values() for row in rows])

    def fetch_anchors(self, opp_id: str, opp_meta: dict[str, Any] | None = None) -> dict[str, Any]:
        """The opportunity's figures on file, if it has any. `opp_meta` is ignored."""
        return _anchors(self._rows_of("anchors", opp_id))

    def fetch_turn_states(self, opp_id: str) -> list[dict[str, Any]]:
        """The recorded `sequence_number`, `persuasion_score` and `commitment_level` of each turn."""
        return self._rows_of("turn_states", opp_id)

    def fetch_persuasive_scores(self, opp_id: str) -> list[dict[str, Any]]:
        """The recorded `user_message_id`, `score` and `reason` of each scored message."""
        return self._rows_of("persuasive_scores", opp_id)

    def _session(self) -> AbstractContextManager[RunQuery]:
        if not self._option_file:
            raise BadInput(
                "Set POC_MY_CNF to a MySQL option file with host, port, user, password and database."
            )
        return read_only_session(Path(self._option_file).expanduser())

    def _rows_of(self, name: str, opp_id: str) -> list[Row]:
        with self._session() as query:
            return self._read(query, name, str(opp_id))[str(opp_id)]

    def _read(self, query: RunQuery, name: str, owner: str | None = None) -> defaultdict[str, list[Row]]:
        """Run a query and group its rows by `_owner`. Keys are text, since MySQL matches '7x' with 7."""
        only = "TRUE" if owner is None else f"{_SCHEMA.owners[name]} = %s"
        grouped = defaultdict(list)
        for row in query(_SCHEMA.queries[name].format(only=only), () if owner is None else (owner,)):
            plain = {column.lower(): _as_json(value) for column, value in row.items()}
            grouped[str(plain.pop("_owner"))].append(plain)
        return grouped

    def _identity(self, opp_id: str, opportunity: Row, profiles: list[Row], anchors: list[Row]) -> Row:
        # Other columns of the profile were worked out afterwards and may give the outcome away.
        profile = profiles[-1] if profiles else {}
        persona = {name: value for name, value in profile.items() if name in PERSONA_COLUMNS}
        return {
            "scenario_id": opp_id,
            "opp_id": opp_id,
            "tenant": opportunity["company"],
            "attributes": persona | {"opp_type": opportunity["type"]},
            "anchors": _anchors(anchors),
        }


def _as_json(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value) if isinstance(value, date) else value


def _chat(rows: list[Row]) -> list[Row]:
    """Keep one row per message: the first, which is in the preferred language."""
    first: dict[object, Row] = {}
    for row in rows:
        first.setdefault(row["message_id"], row)
    return list(first.values())


def _anchors(rows: list[Row]) -> Row:
    if not rows:
        return {}
    figures = {name: value for name, value in rows[-1].items() if value is not None}
    return figures | {"synthetic": False, "provenance": "insurance_stage_data"}


def _rules(rows: list[Row]) -> str:
    return str(rows[0]["info_data"] or "") if rows else ""
