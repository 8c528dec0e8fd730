"""Turns conversations into scenarios, and writes them as a pack."""

from __future__ import annotations

import json
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
from pydantic_core import to_json

from poc import BadInput, DomainPack
from poc.files import replacing
from poc_sales.importing.conversations import FINAL_PRICE, Conversation, Export
from poc_sales.importing.meanings import OUTBOUND
from poc_sales.importing.privacy import is_personal_id, masked, masked_chat
from poc_sales.importing.seeds import cut_of
from poc_sales.packs import MANIFEST
from poc_sales.reading.language import language_of
from poc_sales.rules.view import AGENT, CUSTOMER, Line
from poc_sales.sources.records import checked

SCENARIO_FILE = "scenarios.json"
_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_OID, "strategist import")


@attrs.frozen
class PackDefaults:
    """The values used for any conversation that has none of its own."""

    domain: DomainPack
    tenant: str
    attributes: Mapping[str, str] = attrs.field(factory=dict)
    anchors: Mapping[str, float] = attrs.field(factory=dict)
    fields: Mapping[str, Any] = attrs.field(factory=dict)
    """More fields for every scenario, such as its fact sheet."""


def scenarios_of(export: Export, defaults: PackDefaults, masks: Counter[str]) -> list[dict[str, Any]]:
    """Convert the conversations. Counts masked data in `masks`, and skipped ones in `export.left_out`."""
    # Each step runs over all the conversations, so that its patterns stay in the processor's cache.
    chats = [_lines(conversation, masks) for conversation in export.conversations]
    cuts = [cut_of(lines, defaults.domain) for lines in chats]
    scenarios = [
        _scenario(conversation, lines, cut, defaults, masks)
        for conversation, lines, cut in zip(export.conversations, chats, cuts, strict=True)
        if cut is not None
    ]
    export.left_out += Counter({"conversations decided by their first message": cuts.count(None)})
    if not scenarios:
        raise BadInput("Every conversation is decided by its first message. Are the two sides swapped?")
    # The messages were built here. Any other field may hold what the export had.
    checked([scenario | {"seed_messages": []} for scenario in scenarios], "The export")
    return scenarios


def _lines(conversation: Conversation, masks: Counter[str]) -> list[Line]:
    said = [(message.direction == OUTBOUND, message.text) for message in conversation.messages]
    roles = [AGENT if is_agent else CUSTOMER for is_agent, _ in said]
    return list(map(Line, roles, masked_chat(said, masks)))


def _scenario(
    conversation: Conversation, lines: list[Line], cut: int, defaults: PackDefaults, masks: Counter[str]
) -> dict[str, Any]:
    said = conversation.messages
    # An id may encode the outcome in ways that cannot be recognised, so engines get a digest. The text is
    # part of it, or a phone number could be found again by trying them all.
    opp_id = str(uuid.uuid5(_NAMESPACE, ascii([conversation.id, *(message.text for message in said[:2])])))
    if is_personal := is_personal_id(conversation.id):
        masks["id"] += 1
    anchors = {**defaults.anchors, **conversation.anchors}
    language = language_of([line.text for line in lines])
    found = {"real_price": anchors.pop(FINAL_PRICE, None), "language": language != "en" and language}
    return {
        "scenario_id": opp_id if is_personal else conversation.id,
        "opp_id": opp_id,
        "tenant": conversation.tenant or defaults.tenant,
        "attributes": {
            **defaults.attributes,
            **{k: masked(v, masks) for k, v in conversation.attributes.items()},
        },
        "anchors": anchors,
        "real_outcome": conversation.outcome,
        **{name: value for name, value in found.items() if value},
        **defaults.fields,
        "n_messages": len(lines),
        "seed_dialog_cut_idx": cut,
        "seed_messages": [
            {"message_id": str(n), "direction": m.direction, "timestamp": m.time or None, "text": line.text}
            for n, (m, line) in enumerate(zip(said, lines, strict=True), 1)
        ],
    }


def write_pack(folder: Path, scenarios: Sequence[Mapping[str, Any]], domain: str | Path, origin: str) -> None:
    """Write the pack. A domain that is a file is copied into it."""
    if isinstance(domain, Path):
        content, domain = domain.read_bytes(), f"domain{domain.suffix.lower()}"
        with replacing(folder / domain) as copy:
            copy.write_bytes(content)
    manifest = {
        "format_version": 1,
        "description": f"{len(scenarios):,} conversations imported from {origin}.",
        "domain": domain,
        "simulator": "sales",
        "scenario_source": {"type": "json", "path": SCENARIO_FILE},
    }
    rows = b",\n".join(map(to_json, scenarios))
    with replacing(folder / MANIFEST) as described, replacing(folder / SCENARIO_FILE) as listed:
        listed.write_bytes(b"[\n%b\n]\n" % rows)
        described.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
