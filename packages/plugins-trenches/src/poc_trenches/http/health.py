"""Builds the replies on the status of a session's models, feeds and sources."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from poc_server import redacted
from poc_trenches.content.theatre import NEWS, Actor
from poc_trenches.http import observations, replies
from poc_trenches.http.sessions import ServedSession
from poc_trenches.live.bindings import SeatModel, binding_for
from poc_trenches.live.feeds import Feed
from poc_trenches.live.models import Diagnostics

_STALE_AFTER = 3
"""The number of missed polls after which a feed counts as stale."""
_OBSERVATION_TOOLS = ("decision_prompt", "belief_brief", "source_packets", "strategic_assets", "projection")


class AgentDiagnostics(Diagnostics):
    agent_id: str
    provider: str
    model_name: str
    configured: bool
    ready_for_inference: bool
    decision_mode: str
    status: Literal["idle", "healthy", "degraded", "fallback_only"]


class ProviderDiagnostics(BaseModel):
    generated_at: datetime
    agents: list[AgentDiagnostics]


class Issue(BaseModel):
    severity: Literal["warning", "error"]
    message: str


class AgentSources(BaseModel):
    """The status of one entity's sources. The `missing_*` and `unbundled_*` lists are always empty."""

    agent_id: str
    display_name: str
    status: Literal["healthy", "degraded", "blocked"]
    configured_training_sources: int
    configured_live_sources: int
    active_source_count: int
    ok_packet_count: int
    pending_packet_count: int
    error_packet_count: int
    available_training_packet_count: int
    available_live_packet_count: int
    delivered_training_brief_count: int
    delivered_live_brief_count: int
    received_report_count: int = Field(description="Every report so far. The briefs are those still in view.")
    new_report_count: int = Field(description="The reports of the last turn.")
    missing_training_sources: list[str] = []
    missing_live_sources: list[str] = []
    unbundled_training_sources: list[str] = []
    unbundled_live_sources: list[str] = []
    missing_packet_sources: list[str] = []
    sources_without_probe_targets: list[str] = []
    stale_sources: list[str]
    error_sources: list[str]
    pending_sources: list[str]
    delivered_source_names: list[str]
    issues: list[Issue]


class SourceTotals(BaseModel):
    healthy_agents: int
    degraded_agents: int
    blocked_agents: int
    active_source_count: int
    ok_packet_count: int
    delivered_source_brief_count: int


class Monitor(BaseModel):
    session_id: str
    live_enabled: bool
    generated_at: datetime
    summary: SourceTotals
    agents: list[AgentSources]


def binding(actor: Actor) -> replies.Binding:
    bound = binding_for(actor.id)
    usual = (
        "The model is asked first, and the heuristic stands in if it fails."
        if bound.ready
        else "The heuristic plays."
    )
    return {
        **_model_status(actor.id, bound),
        "supports_tool_calls": bound.tool_calls,
        "supports_structured_output": bound.structured_output,
        "action_tools": list(actor.actions),
        "observation_tools": list(_OBSERVATION_TOOLS),
        "notes": [f"Error: {redacted(bound.problem)}", usual] if bound.problem else [usual],
        "base_url": bound.base_url and redacted(bound.base_url.partition("?")[0]),
        "api_key_env": bound.key_variable,
    }


def diagnostics(session: ServedSession) -> ProviderDiagnostics:
    agents = []
    for seat in session.simulator.seats:
        bound, counted = binding_for(seat), session.stored.diagnostics.get(seat) or Diagnostics()
        fields: dict[str, Any] = dict(counted) | dict(_model_status(seat, bound))
        if bound.problem:
            fields |= {"last_error": redacted(bound.problem), "last_error_class": "config"}
        tried = "degraded" if counted.consecutive_failures else "healthy" if counted.request_count else "idle"
        agents.append(AgentDiagnostics(**fields | {"status": tried if bound.ready else "fallback_only"}))
    return ProviderDiagnostics(generated_at=datetime.now(UTC), agents=agents)


def live_packets(session: ServedSession, seat: str) -> list[replies.Packet]:
    """The status of each feed that reaches the seat. A URL is cut to its host, as it may hold a key."""
    statuses = [
        (feed, session.stored.newsroom.status_of(feed)) for feed in session.feeds if feed.reaches(seat)
    ]
    return [
        {
            "source_id": feed.id,
            "source_name": feed.title,
            "delivery": "live_demo",
            "kind": "rss",
            "summary": known.samples[0] if known.samples else "",
            "endpoint_kind": "url",
            "status": known.status,
            "fetched_at": iso(known.fetched_at),
            "probe_url": f"{feed.url.scheme}://{feed.url.host}/",
            "error": known.error,
            "sample_items": known.samples,
        }
        for feed, known in statuses
        if session.stored.live.enabled or known.asked_at
    ]


def live(session: ServedSession) -> replies.Live:
    stored, newsroom = session.stored, session.stored.newsroom
    statuses = [
        known for known in map(newsroom.status_of, session.feeds) if stored.live.enabled or known.asked_at
    ]
    ready, pending, error = (
        sum(known.status == status for known in statuses) for status in ("ok", "pending", "error")
    )
    return {
        "enabled": stored.live.enabled,
        "auto_step": stored.live.auto_step and stored.live.enabled,
        "poll_interval_ms": stored.live.poll_interval_ms,
        "started_at": iso(stored.started_at),
        "last_source_sync_at": iso(
            max((known.asked_at for known in statuses if known.asked_at), default=None)
        ),
        "last_auto_step_at": iso(stored.last_auto_step_at),
        "source_queue_sizes": {
            seat: sum(seat in (signal.audience or [seat]) for signal in newsroom.queue)
            for seat in session.simulator.seats
        },
        "reacted_packet_fetched_at": {id: at.isoformat() for id, at in newsroom.delivered_at.items()},
        "hydration": {
            "phase": "seed" if pending else "steady",
            "total": len(statuses),
            "ready": ready,
            "pending": pending,
            "error": error,
        },
    }


def monitor(session: ServedSession, reports_by_turn: Sequence[Counter[str]]) -> Monitor:
    agents = [
        _sources_of(session, actor, [new[actor.id] for new in reports_by_turn])
        for actor in session.simulator.theatre.actors
    ]
    totals = SourceTotals(
        **{
            f"{status}_agents": sum(a.status == status for a in agents)
            for status in ("healthy", "degraded", "blocked")
        },
        active_source_count=sum(agent.active_source_count for agent in agents),
        ok_packet_count=sum(agent.ok_packet_count for agent in agents),
        delivered_source_brief_count=sum(
            a.delivered_training_brief_count + a.delivered_live_brief_count for a in agents
        ),
    )
    enabled = session.stored.live.enabled
    return Monitor(
        session_id=session.id,
        live_enabled=enabled,
        generated_at=datetime.now(UTC),
        summary=totals,
        agents=agents,
    )


def iso(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def _model_status(seat: str, bound: SeatModel) -> replies.ModelStatus:
    return {
        "agent_id": seat,
        "provider": bound.provider,
        "model_name": bound.model_name,
        "configured": bound.configured,
        "ready_for_inference": bound.ready,
        "decision_mode": "provider_inference" if bound.ready else "heuristic_fallback",
    }


def _sources_of(session: ServedSession, actor: Actor, reports_by_turn: Sequence[int]) -> AgentSources:
    view, feeds = session.episode.view(actor.id), live_packets(session, actor.id)
    own = observations.observation(session.simulator.theatre, view)["training_source_packets"]
    ok, pending, failed = (
        [p for p in feeds if p["status"] == status] for status in ("ok", "pending", "error")
    )
    names = {p["source_id"]: p["source_name"] for p in own} | {
        NEWS + p["source_id"]: p["source_name"] for p in feeds
    }
    from_news = sum(report.source.startswith(NEWS) for report in view.reports)
    stale = [feed.title for feed in session.feeds if feed.reaches(actor.id) and _is_stale(session, feed)]
    issues = [Issue(severity="error", message=f"{p['source_name']}: {p['error']}") for p in failed]
    issues += [Issue(severity="warning", message=f"{name} has not been read lately.") for name in stale]
    misaddressed = [feed for feed in session.feeds if not set(feed.readers) <= set(session.simulator.seats)]
    issues += [
        Issue(severity="error", message=f"{feed.title} names an unknown entity, so it is not delivered.")
        for feed in misaddressed
    ]
    return AgentSources(
        agent_id=actor.id,
        display_name=actor.name,
        status="blocked" if failed and len(failed) == len(feeds) else "degraded" if issues else "healthy",
        configured_training_sources=len(own),
        configured_live_sources=sum(feed.reaches(actor.id) for feed in session.feeds),
        active_source_count=len(own) + len(feeds),
        ok_packet_count=len(own) + len(ok),
        pending_packet_count=len(pending),
        error_packet_count=len(failed),
        available_training_packet_count=sum(bool(packet["sample_items"]) for packet in own),
        available_live_packet_count=sum(bool(packet["sample_items"]) for packet in feeds),
        delivered_training_brief_count=len(view.reports) - from_news,
        delivered_live_brief_count=from_news,
        received_report_count=sum(reports_by_turn),
        new_report_count=reports_by_turn[-1],
        stale_sources=stale,
        error_sources=[packet["source_name"] for packet in failed],
        pending_sources=[packet["source_name"] for packet in pending],
        delivered_source_names=sorted(
            {names.get(r.source, r.source.removeprefix(NEWS)) for r in view.reports}
        ),
        issues=issues,
    )


def _is_stale(session: ServedSession, feed: Feed) -> bool:
    control, read_at = session.stored.live, session.stored.newsroom.status_of(feed).fetched_at
    patience_s = _STALE_AFTER * max(feed.every_s, control.poll_interval_ms / 1000)
    return bool(control.enabled and read_at and (datetime.now(UTC) - read_at).total_seconds() > patience_s)
