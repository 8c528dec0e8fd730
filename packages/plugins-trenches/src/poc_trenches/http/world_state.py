"""Converts the true world state and the game's settings to replies for the operator."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from poc_server import ServedEpisode
from poc_trenches.content.theatre import Theatre
from poc_trenches.http import logs, observations, replies
from poc_trenches.options import TrenchesSetup
from poc_trenches.rules import public
from poc_trenches.simulator import as_trenches
from poc_trenches.state import LatentEvent, TrenchesState

_ACTIVE_EVENTS = 12


def world(theatre: Theatre, state: TrenchesState) -> replies.World:
    last, postures = state.last_turn, state.postures
    played = logs.actions(last.moves | last.verdict.overrides, last.metadata) if last else {}
    return {
        "turn": state.turn,
        "tension_level": state.levels["tension"],
        "market_stress": state.levels["market_stress"],
        "oil_pressure": state.levels["oil_pressure"],
        "latent_state": _by_actor(theatre, state.levels),
        "actor_state": _by_actor(theatre, state.public),
        "latent_events": [_latent(theatre, state, event) for event in state.events],
        "active_events": [
            _announced(theatre, event) for event in public.public_events(state)[:_ACTIVE_EVENTS]
        ],
        "asset_state": {
            actor.id: {
                asset["asset_id"]: {**asset, "owner": actor.id, "criticality": "tracked"}
                for asset in observations.own_assets(
                    actor, postures[actor.id].assets, postures[actor.id].habits
                )
            }
            for actor in theatre.actors
        },
        "coalition_graph": {seat: list(posture.allies) for seat, posture in postures.items()},
        "last_actions": list(played.values()),
        "risk_scores": dict.fromkeys(postures, 0.0) | (last.verdict.risks if last else {}),
        "behavioral_consistency": {seat: posture.consistency for seat, posture in postures.items()},
        "ema_tension": {seat: seen.gauges["tension"] for seat, seen in state.observations.items()},
        "hidden_intents": {seat: posture.intent for seat, posture in postures.items()},
        "planted_stories": {planted.story_id: planted.author for planted in state.plants},
    }


def settings(setup: TrenchesSetup, episode: ServedEpisode) -> replies.Episode:
    scenario, replay = episode.setup.scenario, setup.replay
    return {
        "max_turns": setup.max_turns,
        "training_stage": episode.setup.options["training_stage"],
        "reader": as_trenches(episode.simulator).options.reader,
        "scenario_id": episode.scenario_id,
        "scenario_name": scenario.get("name") or episode.scenario_id,
        "scenario_description": scenario.get("description", ""),
        "scenario_tags": scenario.get("tags", []),
        "algorithm_hints": {},
        "dense_rewards": not setup.sparse,
        "sparse_rewards": setup.sparse,
        "replay_mode": replay is not None,
        "fog_of_war": setup.fog,
        "oversight_enabled": setup.oversight,
        "live_mode_capable": setup.oversight,
        "live_mode_inference_only": True,
        "credit_assignment": "CTDE",
        "replay_id": replay.replay_id if replay else None,
        "replay_event_count": len(replay.events) if replay else 0,
    }


def replay(setup: TrenchesSetup, episode: ServedEpisode) -> replies.Replay:
    state: TrenchesState = episode.state
    events, index = list(setup.replay.events) if setup.replay else [], state.replay_index or 0
    return {
        "enabled": bool(events),
        "replay_id": setup.replay.replay_id if setup.replay else "",
        "replay_name": setup.replay.name if setup.replay else "",
        "training_agent": episode.extra.get("training_agent", setup.theatre.seats[0]),
        "start_event_index": state.replay_start or 0,
        "current_event_index": index,
        "visible_event_ids": [event.event_id for event in events[: index + 1]],
        "ground_truth_timeline": events,
        "last_revealed_event": logs.revealed(setup, state.replay_index),
    }


def _by_actor(theatre: Theatre, levels: Mapping[str, float]) -> dict[str, dict[str, float]]:
    return {actor.id: {metric: levels[key] for metric, key in actor.keys.items()} for actor in theatre.actors}


def _latent(theatre: Theatre, state: TrenchesState, event: LatentEvent) -> replies.LatentEvent:
    narratives: list[Any] = [told._asdict() for told in public.narratives(theatre, event)]
    started = logs.turn_shown(event.started, is_news=event.origin == "news")
    return {
        "event_id": event.id,
        "topic": event.topic,
        "origin": event.origin,
        "status": event.status,
        "severity": event.severity,
        "visibility": event.visibility,
        "reliability": public.attributability(event),
        "decay_rate": event.decay,
        "affected_agents": list(event.targets),
        "affected_assets": list(event.assets),
        "linked_event_ids": public.linked_ids(state, event),
        "started_at_turn": started,
        "last_updated_turn": max(started, event.updated),
        "narratives": narratives,
        "summary": event.summary,
        "direction": event.direction,
        "author": event.author,
        "causes": list(event.causes),
    }


def _announced(theatre: Theatre, event: LatentEvent) -> replies.Event:
    return {
        "id": event.id,
        "summary": public.public_summary(theatre, event),
        "source": event.origin,
        "severity": event.severity,
        "public": True,
        "affected_agents": list(event.targets),
    }
