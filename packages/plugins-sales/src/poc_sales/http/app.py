"""The sales routes."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, WebSocket

import poc
from poc import benchmark_packs as packs
from poc import get_scenario_source
from poc_sales.customer.profile import FITTED
from poc_sales.http import explaining, match, shapes, traces
from poc_sales.http.library import ScenarioLibrary
from poc_sales.http.panels import offered_engines
from poc_sales.http.socket import serve_match
from poc_sales.sources import MySqlScenarioSource
from poc_server import NotFound, Periodic, Routes, Services, WithServices, documented_errors

_RESUME_EVERY_S = 2.0

router = APIRouter(responses=documented_errors(404, 429, 503))


def routes() -> Routes:
    app = FastAPI(
        title="Sales",
        description="Live matches between two engines. Their events are at `ws/{session_id}`.",
        version=poc.__version__,
        responses=router.responses,
    )
    # `include_router` would build every route's validators a second time.
    app.router.routes += router.routes
    app.state.library = library = ScenarioLibrary()

    def check() -> dict[str, Any]:
        source = get_scenario_source()
        if isinstance(source, MySqlScenarioSource) and not source.ping():
            return {"db": False}
        return {"scenarios": len(library.entries())}

    async def health(_: Services) -> dict[str, Any]:
        return await asyncio.to_thread(check)

    return Routes(
        "sales", app, health=health, tasks=[Periodic("matches", _RESUME_EVERY_S, match.resume_abandoned)]
    )


async def _library_of(request: Request) -> Any:
    return request.app.state.library


WithLibrary = Annotated[ScenarioLibrary, Depends(_library_of)]


@router.get("/api/conversations/{episode_id}")
async def read_conversation(episode_id: str, services: WithServices) -> shapes.Conversation:
    """A sales episode's chat, with how each message was read and, at the end, why it ended so."""
    episode = await services.episodes.get(episode_id)
    if episode.simulator.id != "sales":
        raise NotFound(f"That is an episode of {episode.simulator.id}, not of sales.")
    return explaining.conversation(episode, await services.episodes.turns(episode_id, limit=episode.turn))


@router.get("/api/engines")
def list_engines(services: WithServices) -> shapes.Engines:
    return shapes.Engines.model_validate(
        {"engines": [spec.to_public() for spec in offered_engines(services)]}
    )


@router.get("/api/domains")
def list_domains() -> shapes.Domains:
    active = poc.active_domain().name
    return shapes.Domains(
        domains=[
            shapes.Domain(
                id=domain.name,
                name=getattr(domain, "display_name", "") or domain.name,
                description=getattr(domain, "description", "") or "",
                active=domain.name == active,
            )
            for domain in poc.all_domains()
        ]
    )


@router.get("/api/profiles")
def list_profiles(services: WithServices) -> shapes.Profiles:
    """The customer profiles that a request may name. Only the operator can set one from a file."""
    listed = [shapes.ProfileEntry(id=id, description=text) for id, text in FITTED.items()]
    named = services.settings.choices.get("sales", {}).get("profile", {})
    listed += [shapes.ProfileEntry(id=id, description="Set up by this server's operator.") for id in named]
    return shapes.Profiles(profiles=listed)


@router.get("/api/benchmarks")
def list_benchmarks(library: WithLibrary, simulator: str = "sales") -> shapes.Benchmarks:
    listed = [
        pack | {"n_scenarios": len(library.readable(pack["id"]))} for pack in packs.all_packs(simulator)
    ]
    return shapes.Benchmarks.model_validate({"benchmarks": listed})


@router.get("/api/scenarios")
def list_scenarios(library: WithLibrary, pack: str | None = None) -> list[shapes.ScenarioEntry]:
    """List the scenarios of one pack, or of all packs."""
    return [shapes.ScenarioEntry(**entry.listed()) for entry in library.entries(pack)]


@router.get("/api/scenarios/{opp_id:path}")
def read_scenario(opp_id: str, library: WithLibrary, pack: str | None = None) -> shapes.ScenarioDetail:
    """Get one scenario by its opportunity id or scenario id."""
    return shapes.ScenarioDetail(**library.find(opp_id, pack).detailed())


@router.post("/api/run/{opp_id:path}")
async def start_match(
    opp_id: str, library: WithLibrary, services: WithServices, body: shapes.RunRequest | None = None
) -> shapes.RunReply:
    """Start a match of two engines against one customer. An unknown engine falls back to the default."""
    body = body or shapes.RunRequest()
    return await match.begin(await asyncio.to_thread(library.find, opp_id, body.pack), body, services)


@router.websocket("/ws/{session_id}")
async def stream(
    websocket: WebSocket,
    session_id: str,
    services: WithServices,
    after: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> None:
    await serve_match(websocket, session_id, after, services)


@router.get("/api/trace/list")
async def list_traces(
    services: WithServices, limit: Annotated[int, Query(ge=0, le=10_000)] = 200
) -> shapes.Traces:
    """List the traces of matches, newest first."""
    sessions = await services.documents(traces.SESSIONS).list(limit=limit)
    return shapes.Traces.model_validate({"traces": [await traces.entry_of(s, services) for s in sessions]})


@router.get("/api/trace/{session_id}")
async def read_trace(session_id: str, services: WithServices) -> shapes.Trace:
    session = await services.documents(traces.SESSIONS).get(session_id)
    return shapes.Trace(**await traces.trace_of(session, services))
