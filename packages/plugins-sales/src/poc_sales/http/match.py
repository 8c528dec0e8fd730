"""A live match: two stored episodes with the same seed, played side by side into one event log.

Each group of events has a unique `beat` key, so a match can resume after a crash without repeating any.
"""

from __future__ import annotations

import asyncio
import uuid
from contextlib import suppress
from functools import partial
from typing import Any

from poc import Luck, PocError
from poc_sales.engines.strategist.engine import StrategistEngine
from poc_sales.http import traces
from poc_sales.http.library import ListedScenario
from poc_sales.http.narration import Event, Narrator
from poc_sales.http.panels import DEFAULTS, panel_for
from poc_sales.http.shapes import PAUSES_S, RunReply, RunRequest
from poc_sales.http.traces import SESSIONS, log_name
from poc_sales.rules.view import AGENT
from poc_server import Busy, Conflict, NotFound, Play, ServedEpisode, Services, Start, Unavailable, redacted

FORMAT = 1
RUNNING = "running"


async def begin(entry: ListedScenario, request: RunRequest, services: Services) -> RunReply:
    envelope = {"planner_envelope": request.planner_envelope}
    left = panel_for("left", request.engine_left, request.engine_params_left or {}, services)
    right = panel_for("right", request.engine, envelope | (request.engine_params or {}), services)
    id, episodes = uuid.uuid4().hex, dict[str, ServedEpisode]()
    try:
        for side, panel in zip(DEFAULTS, (left, right), strict=True):
            episodes[side] = await services.episodes.create(_start(entry, request, panel.arm, side))
        warnings, options = left.warnings + right.warnings, episodes["left"].simulator.options
        reply = RunReply(
            session_id=id,
            opp_id=entry.opp_id,
            scenario_id=entry.id,
            pack=entry.pack,
            seed=request.seed,
            engine=right.engine,
            engine_left=left.engine,
            engine_params=right.params,
            engine_params_left=left.params,
            hard_customer=options.hard_customer,
            reader=options.reader,
            profile=options.profile if isinstance(options.profile, str) else "custom",
            seed_end_override=request.seed_end_override,
            planner_envelope=str(right.params.get("planner_envelope", "off")),
            episodes={side: episode.id for side, episode in episodes.items()},
            warnings=warnings,
            warning=" ".join(warnings) or None,
        )
        data = {"format_version": FORMAT, "run": reply.model_dump(), "scenario": entry.listed()}
        await services.documents(SESSIONS).create(data | {"speed": request.speed}, id=id, status=RUNNING)
        await _start_playing(id, services)
    except PocError:
        await services.documents(SESSIONS).delete(id)
        for episode in episodes.values():
            await services.episodes.delete(episode.id)
        raise
    return reply


async def resume_abandoned(services: Services) -> None:
    for session in await services.documents(SESSIONS).list(status=RUNNING):
        if not await services.runs.alive(log_name(session.id)):
            with suppress(Busy):
                await _start_playing(session.id, services)


async def _start_playing(id: str, services: Services) -> None:
    with suppress(Conflict):
        await services.runs.start(log_name(id), _Match(id, services).play)


def _start(entry: ListedScenario, request: RunRequest, arm: str, side: str) -> Start:
    return Start(
        "sales",
        pack=entry.pack,
        scenario={**entry.scenario, "scenario_id": entry.id},
        # The seed that `poc run` gives this scenario, so that a match and a benchmark agree.
        seed=Luck(request.seed).seed("unit", entry.id),
        options={
            "hard_customer": request.hard_customer,
            "seed_depth": request.seed_end_override,
            **{name: value for name in ("reader", "profile") if (value := getattr(request, name))},
        },
        players={AGENT: arm},
        origin="sales match",
        label=f"{side}: {arm}"[:200],
    )


class _Match:
    def __init__(self, id: str, services: Services) -> None:
        self._id = id
        self._services = services
        self._sessions = services.documents(SESSIONS)
        self._emitted: set[str] = set()

    async def play(self) -> None:
        self._emitted = {entry.data["beat"] for entry in await self._services.logs.read(log_name(self._id))}
        try:
            await self._play((await self._sessions.get(self._id)).data["run"])
        except Unavailable:
            raise
        except Exception as error:
            # Mark the match as done, or it would be resumed and fail again forever.
            known = isinstance(error, PocError)
            message = redacted(str(error)) if known else "The match failed. The server's log has the cause."
            await self._conclude({"event": "error", "message": message})
            raise
        await self._conclude()

    async def _play(self, run: dict[str, Any]) -> None:
        episodes = {side: await self._services.episodes.get(id) for side, id in run["episodes"].items()}
        narrators = [Narrator(side, episode) for side, episode in episodes.items()]
        started = await asyncio.to_thread(_started, episodes["right"], self._services)
        await self._emit("ready", {"event": "session_ready", **run}, started)
        for number, both in enumerate(zip(*(narrator.opening() for narrator in narrators), strict=True)):
            await self._emit(f"seed {number}", *both[0], *both[1], pause=True)
        await self._emit("seeded", {"event": "seed_complete", "seed_end_turn": started["n_seed_msgs"]})
        sides = (self._play_side(narrator, episodes[narrator.side]) for narrator in narrators)
        for failure in filter(None, await asyncio.gather(*sides, return_exceptions=True)):
            raise failure

    async def _play_side(self, narrator: Narrator, episode: ServedEpisode) -> None:
        side, episodes = narrator.side, self._services.episodes
        for number, turn in enumerate(await episodes.turns(episode.id), 1):
            await self._emit(f"{side} {number}", *narrator.turn(turn))
        emit_end = partial(self._emit, f"{side} end")
        while not episode.done and f"{side} end" not in self._emitted:
            if (await self._sessions.get(self._id)).data.get("stop"):
                await episodes.halt(episode.id, "stopped")
                await emit_end(*narrator.stopped())
                return
            try:
                stepped = await episodes.step(episode.id, Play(turns=1), at_turn=episode.turn)
            except Unavailable:
                raise
            except PocError as error:
                with suppress(NotFound, Conflict):
                    await episodes.halt(episode.id, "failed")
                await emit_end(*narrator.failed(error))
                return
            episode = stepped.episode
            await self._emit(
                f"{side} {episode.turn}", *narrator.turn(stepped.turns[0]), pause=not episode.done
            )
        if episode.done:
            await emit_end(*narrator.ending(episode))

    async def _emit(self, beat: str, *events: Event, pause: bool = False, close: bool = False) -> None:
        if beat in self._emitted:
            return
        await self._services.logs.append(
            log_name(self._id), *(e | {"beat": beat} for e in events), close=close
        )
        self._emitted.add(beat)
        if pause and not (controls := (await self._sessions.get(self._id)).data).get("stop"):
            await asyncio.sleep(PAUSES_S[controls["speed"]])

    async def _conclude(self, *last: Event) -> None:
        events = [entry.data for entry in await self._services.logs.read(log_name(self._id))]
        await self._emit("complete", *last, traces.completion(events), close=True)
        entry = await traces.entry_of(await self._sessions.get(self._id), self._services)
        await self._sessions.update(self._id, lambda data: data | {"entry": entry}, status="done")


def _started(episode: ServedEpisode, services: Services) -> Event:
    """The `session_started` event, with the right-hand engine's precedents if it has any."""
    opening, arm = episode.setup.opening, str(episode.players[AGENT])
    terms = next(event.data for event in opening if event.kind == "terms")
    event = {
        "event": "session_started",
        "n_seed_msgs": sum(event.kind == "message" for event in opening),
        "tenant": episode.state.setting.company,
        "opp_type": episode.state.setting.attributes.get("opp_type"),
        "terms": {**terms, "language": episode.state.setting.terms.language},
        "customer": episode.setup.options["customer"],
        "reader": episode.simulator.options.reader,
        "precedents_in_graph": 0,
        "precedent_strategies": [],
        "precedent_sample": [],
        "guide_scenarios": [],
        "scenarios_demonstrated_initial": [],
    }
    engine = services.allowlist.arm(arm, episode.simulator, AGENT).engine
    return event | (
        engine.briefing(*episode.prompt(AGENT)[:2]) if isinstance(engine, StrategistEngine) else {}
    )
