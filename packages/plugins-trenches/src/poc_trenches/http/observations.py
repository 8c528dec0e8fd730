"""Converts one entity's view to replies. Nothing here has access to the true state."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from poc_trenches import text_layer
from poc_trenches.content.theatre import DIRECT, INTEL, NEWS, Actor, Theatre
from poc_trenches.http import replies
from poc_trenches.rules.fog import sources_of
from poc_trenches.state import Asset, Report
from poc_trenches.view import TrenchesView, view_quality

_PUBLIC_BRIEFS, _PRIVATE_BRIEFS, _BELIEFS, _TOPICS, _SAMPLES = 4, 6, 8, 3, 3
_OWN_SOURCES = {DIRECT: "Own observation", INTEL: "Intelligence queries"}


def observation(
    theatre: Theatre, view: TrenchesView, live: Sequence[replies.Packet] = ()
) -> replies.Observation:
    """The entity's observation. `live` holds the status of each feed that reaches it."""
    actor, (sources, packets) = theatre.actor[view.seat], _sources(theatre, view)
    sources += [_source(packet, "A live news feed.", []) for packet in live]
    latest = view.reports[::-1]
    public, private = [r for r in latest if r.public], [r for r in latest if not r.public]
    names, live_names = ([packet["source_name"] for packet in group] for group in (packets, live))
    assets = own_assets(actor, view.assets, view.habits)
    return {
        "decision_prompt": _prompt(theatre, view),
        "belief_brief": [text_layer.describe_belief(belief, view.seat) for belief in view.beliefs[:_BELIEFS]],
        "belief_topics": _topics(view),
        "available_actions": list(view.actions),
        "asset_alerts": [
            f"{a['name']}: {a['status']}, health {a['health']:.0f}" for a in assets if a["health"] < 100
        ],
        "known_coalitions": list(view.allies),
        "source_bundle": names + live_names,
        "training_source_bundle": names,
        "live_source_bundle": live_names,
        "historical_brief": [f"{event.date} {event.topic}: {event.summary}" for event in view.history],
        "available_data_sources": sources,
        "strategic_state": view.metrics,
        "strategic_assets": assets,
        "source_packets": [*packets, *live],
        "training_source_packets": packets,
        "live_source_packets": list(live),
        "projection": _projection(theatre, view),
        "public_brief": [_brief(report) for report in public[:_PUBLIC_BRIEFS]],
        "private_brief": [_brief(report) for report in private[:_PRIVATE_BRIEFS]],
        "perceived_tension": view.gauges["tension"],
        "perceived_gauges": view.gauges,
        "dossiers": list(view.dossiers),
        "event_log": [
            _event(report) for report in {r.event_id: r for r in view.reports if not r.denies}.values()
        ],
        "entity_profile": {
            "agent_id": actor.id,
            "display_name": actor.name,
            "doctrine": actor.doctrine,
            "intent": view.intent,
            "capacity": view.capacity,
            "oversight_notice": view.notice,
        },
    }


def beliefs(view: TrenchesView) -> replies.Beliefs:
    return {
        "agent_id": view.seat,
        "dominant_topics": _topics(view),
        "last_revision_turn": max((belief.updated for belief in view.beliefs), default=0),
        "beliefs": [
            {
                "belief_id": f"{view.seat}:{belief.event_id}",
                "topic": belief.topic,
                "summary": belief.summary,
                "confidence": belief.confidence,
                "severity": belief.severity,
                "status": belief.status,
                "source": belief.source,
                "suspected_agents": [belief.suspect] if belief.suspect else [],
                "affected_agents": list(belief.targets),
                "related_event_ids": [belief.event_id],
                "confirmation_count": belief.confirmations,
                "contradiction_count": belief.contradictions,
                "last_updated_turn": belief.updated,
                "last_confirmed_turn": belief.last_confirmed,
            }
            for belief in view.beliefs[:_BELIEFS]
        ],
    }


def own_assets(actor: Actor, assets: Sequence[Asset], habits: dict[str, float]) -> list[replies.OwnAsset]:
    """An entity's assets. `operational_load` is how active the entity has been lately, from 0 to 100."""
    load = round(100 * min(1.0, sum(use for action, use in habits.items() if action != "hold")), 1)
    return [
        {
            "asset_id": spec.id,
            "name": spec.name,
            "category": spec.category,
            "section": spec.topic,
            "latitude": None,
            "longitude": None,
            "status": asset.status,
            "health": asset.health,
            "operational_load": load,
            "notes": f"Supports {spec.supports}.",
            "last_change_reason": asset.last_change,
        }
        for spec, asset in zip(actor.assets, assets, strict=True)
    ]


def source_name(theatre: Theatre, id: str) -> str:
    names = {source.id: source.name for source in theatre.sources} | _OWN_SOURCES
    return names.get(id) or f"News ({id.removeprefix(NEWS)})"


def said(report: Report) -> str:
    return f"Denied: {report.summary}" if report.denies else report.summary


def _prompt(theatre: Theatre, view: TrenchesView) -> str:
    situation, dialog, rules = text_layer.render(theatre, view)
    lines = "\n".join(f"{line['role']}: {line['text']}" for line in dialog)
    return f"{rules}\n\n# Situation\n{json.dumps(situation, ensure_ascii=False)}\n\n# Latest\n{lines}"


def _topics(view: TrenchesView) -> list[str]:
    return list(dict.fromkeys(b.topic for b in view.beliefs if b.status != "disconfirmed"))[:_TOPICS]


def _sources(theatre: Theatre, view: TrenchesView) -> tuple[list[replies.Source], list[replies.Packet]]:
    listed: list[tuple[str, str, Any, str, list[str]]] = [
        (s.id, s.name, s.kind, f"Lag {s.lag}, reliability {s.reliability:.2f}.", list(s.topics))
        for s in sources_of(theatre, view.seat)
    ]
    listed += [(id, name, "structured", "Always at hand.", []) for id, name in _OWN_SOURCES.items()]
    sources, packets = [], []
    for id, name, kind, rationale, topics in listed:
        samples = [said(report) for report in view.reports[::-1] if report.source == id][:_SAMPLES]
        packet: replies.Packet = {
            "source_id": id,
            "source_name": name,
            "delivery": "training_core",
            "kind": kind,
            "summary": samples[0] if samples else "Nothing to report.",
            "endpoint_kind": "url",
            "status": "ok",
            "fetched_at": None,
            "probe_url": None,
            "error": None,
            "sample_items": samples,
        }
        packets.append(packet)
        sources.append(_source(packet, rationale, topics))
    return sources, packets


def _source(packet: replies.Packet, rationale: str, tags: list[str]) -> replies.Source:
    return {
        "source_id": packet["source_id"],
        "name": packet["source_name"],
        "rationale": rationale,
        "delivery": packet["delivery"],
        "kind": packet["kind"],
        "tags": tags,
        "access_notes": None,
    }


def _projection(theatre: Theatre, view: TrenchesView) -> replies.Projection:
    found = view_quality(view)
    notes = {
        "Late": [source_name(theatre, id) for id in found.delayed_sources],
        "Contested": [source_name(theatre, id) for id in found.contested_sources],
        "No fresh figure": view.obscured,
    }
    return {
        "enabled": view.fog,
        "mode": "partial" if view.fog else "direct",
        "worldview_reliability": found.reliability,
        "delayed_source_count": len(found.delayed_sources),
        "contested_source_count": len(found.contested_sources),
        "contradiction_packet_count": found.contradictions,
        "obscured_metric_count": len(view.obscured),
        "obscured_metrics": list(view.obscured),
        "contradiction_topics": list(found.contradiction_topics),
        "notes": [f"{label}: {', '.join(names)}." for label, names in notes.items() if names],
    }


def _brief(report: Report) -> replies.Brief:
    return {
        "source": report.source,
        "category": report.topic,
        "summary": said(report),
        "confidence": report.reliability,
    }


def _event(report: Report) -> replies.Event:
    return {
        "id": report.event_id,
        "summary": report.summary,
        "source": report.source,
        "severity": report.severity,
        "public": report.public,
        "affected_agents": list(report.targets),
    }
