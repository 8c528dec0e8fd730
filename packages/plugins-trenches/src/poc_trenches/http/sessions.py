"""Stores and steps sessions. A session points to an episode, and holds live settings and queued news."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from hashlib import blake2b
from weakref import WeakValueDictionary

import attrs
from pydantic import BaseModel, Field
from pydantic_core import to_json

from poc import BadInput, EpisodeOver, PocError
from poc_server import Busy, Conflict, Document, NotFound, Play, ServedEpisode, Services
from poc_trenches.content.tuning import TUNING
from poc_trenches.http import requests
from poc_trenches.http.logs import RECEIPT, STAMP
from poc_trenches.live.bindings import SeatModel, binding_for
from poc_trenches.live.feeds import Feed, Feeds
from poc_trenches.live.fetching import FeedFailed
from poc_trenches.live.models import SEATED, ChosenMove, Diagnostics, choose
from poc_trenches.live.news_queue import NewsQueue, Results
from poc_trenches.moves import HOLD, MAX_SIGNALS, Readings, Signal
from poc_trenches.simulator import TrenchesSimulator, as_inputs, as_trenches
from poc_trenches.state import Reaction

SESSIONS = "trenches.session"
LIVE = "live"
MAX_LIVE = 100
_SEARCHED = 1000
"""How many of the newest sessions are searched for the one that an episode belongs to."""

_STEP_LOCKS: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class SessionData(BaseModel):
    format_version: int = 1
    episode_id: str
    live: requests.LiveControl = requests.LiveControl(enabled=False)
    started_at: datetime | None = None
    last_auto_step_at: datetime | None = None
    newsroom: NewsQueue = Field(default_factory=NewsQueue)
    diagnostics: dict[str, Diagnostics] = Field(default_factory=dict)
    reactions: list[Reaction] = Field(default_factory=list)
    """The latest turns that had unrelated news, of which the game's own state keeps no trace."""

    @property
    def step_is_due(self) -> bool:
        since = max(filter(None, (self.started_at, self.last_auto_step_at)), default=None)
        waited_ms = 1000 * (datetime.now(UTC) - since).total_seconds() if since else 0
        return self.live.enabled and self.live.auto_step and waited_ms >= self.live.poll_interval_ms

    def feeds_due(self, feeds: Sequence[Feed]) -> list[Feed]:
        return self.newsroom.due(feeds, self.live.poll_interval_ms / 1000)


@attrs.frozen
class ServedSession:
    id: str
    created_at: float
    stored: SessionData
    episode: ServedEpisode
    feeds: Sequence[Feed]

    @property
    def simulator(self) -> TrenchesSimulator:
        return as_trenches(self.episode.simulator)

    @property
    def reactions(self) -> list[Reaction]:
        """The latest turns that had news, related or not."""
        by_turn = {kept.turn: kept for kept in (*self.episode.state.reactions, *self.stored.reactions)}
        played = [by_turn[turn] for turn in sorted(by_turn) if turn <= self.episode.turn]
        return played[-TUNING.logs.reactions :]

    def turn_played_by(self, receipt: str) -> int | None:
        """The recent turn whose moves bear this receipt."""
        for entry in self.episode.state.log:
            if any(notes.get(RECEIPT) == receipt for notes in entry.metadata.values()):
                return int(entry.turn)
        return None


class Sessions:
    def __init__(self, services: Services, feeds: Feeds) -> None:
        self.services = services
        self._documents = services.documents(SESSIONS)
        self._feeds = feeds

    async def create(self, request: requests.Create) -> ServedSession:
        return await self._new_session(await self._new_episode(request))

    async def open(self, episode_id: str) -> ServedSession:
        """The session that points at the episode, or else a new one."""
        episode = await self.services.episodes.get(episode_id)
        if not isinstance(episode.simulator, TrenchesSimulator):
            raise BadInput(f"This is an episode of {episode.simulator.id}, not of trenches.")
        for document in await self._documents.list(limit=_SEARCHED):
            if document.data["episode_id"] == episode.id:
                return self._session(document, episode)
        return await self._new_session(episode)

    async def fork(self, id: str, request: requests.Fork) -> ServedSession:
        parent = await self.get(id)
        fork = await self.services.episodes.fork(parent.episode.id, turn=request.turn, seed=request.seed)
        return await self._new_session(
            fork, [one for one in parent.stored.reactions if one.turn <= fork.turn]
        )

    async def reset(self, id: str, request: requests.Create) -> ServedSession:
        """Point the session at a new episode. The earlier one stays in the store."""
        await self._documents.get(id)
        episode = await self._new_episode(request)
        await self._documents.put(id, SessionData(episode_id=episode.id).model_dump(mode="json"))
        return await self.get(id)

    async def get(self, id: str, turn: int | None = None) -> ServedSession:
        document = await self._documents.get(id)
        episode = await self.services.episodes.get(document.data["episode_id"], turn=turn)
        return self._session(document, episode)

    async def delete(self, id: str) -> None:
        document = await self._documents.get(id)
        await self._documents.delete(id)
        with suppress(NotFound):
            await self.services.episodes.delete(document.data["episode_id"])

    async def step(
        self,
        id: str,
        request: requests.Step,
        reacting: Sequence[str] | None = None,
        *,
        at_turn: int | None = None,
        key: str | None = None,
    ) -> ServedSession:
        """Play one turn. `/news` passes `reacting`: the entities that move, or empty for all.

        A request that repeats a recent one, `key` included, gets that one's turn and asks no model again.
        It is known by its receipt, a hash of the key and the body that is stored with the turn's moves.
        """
        receipt = key and blake2b(to_json([key, request, reacting]), digest_size=12).hexdigest()
        async with _STEP_LOCKS.setdefault(id, asyncio.Lock()):
            session = await self.get(id)
            if receipt and (played := session.turn_played_by(receipt)):
                return await self.get(id, played)
            if at_turn not in (None, session.episode.turn):
                raise Conflict(
                    f"The session is at turn {session.episode.turn}, not {at_turn}. Read it again."
                )
            if session.episode.done:
                raise EpisodeOver("The session is over. Reset it, or fork it at an earlier turn.")
            queued = session.stored.newsroom.next_signals() if reacting is None else []
            queued = queued[: MAX_SIGNALS - len(request.external_signals)]
            signals = [*(signal.for_rules() for signal in request.external_signals), *queued]
            choices, seated, readings = await self._choices(session, request, signals, reacting or ())
            play = _stamped(play_of(session.simulator, choices, signals, readings, seated), receipt)
            after = (
                await self.services.episodes.step(session.episode.id, play, at_turn=session.episode.turn)
            ).episode
            asked = {seat: choice for seat, choice in choices.items() if choice.latency_s is not None}
            unlogged = [] if all(readings) else [_reaction_to(signals, after)]

            def note(stored: SessionData) -> None:
                stored.reactions = [*stored.reactions, *unlogged][-TUNING.logs.reactions :]
                stored.newsroom.mark_delivered(queued)
                for seat, choice in asked.items():
                    stored.diagnostics.setdefault(seat, Diagnostics()).count(choice)
                stored.live.enabled &= not after.done

            session = attrs.evolve(session, episode=after)
            if not (queued or asked or unlogged or after.done):
                return session
            note(session.stored)  # The reply is built from this copy if the session was reset meanwhile.
            return await self._change(session, note)

    async def set_live(self, id: str, control: requests.LiveControl) -> ServedSession:
        session = await self.get(id)
        if control.enabled and not session.simulator.setup.oversight:
            raise BadInput("Live mode is for stage_3_sparse sessions only.")
        if control.enabled and session.episode.done:
            raise EpisodeOver("The session is over. Reset it first.")
        starting = control.enabled and not session.stored.live.enabled
        if starting and await self._documents.list(status=LIVE, limit=1, offset=MAX_LIVE - 1):
            raise Busy(f"{MAX_LIVE} sessions are live already. Switch one off first.")

        def switch(stored: SessionData) -> None:
            stored.live = control.model_copy(update={"auto_step": control.auto_step and control.enabled})
            stored.started_at = datetime.now(UTC) if starting else stored.started_at

        return await self._change(session, switch)

    async def refresh(self, id: str, *, force: bool = True) -> ServedSession:
        """Fetch the feeds and queue their new items, unless the reader finds them unrelated."""
        session = await self.get(id)
        feeds = session.feeds if force else session.stored.feeds_due(session.feeds)
        if not feeds:
            return session
        results = await session.stored.newsroom.fetch_all(feeds)
        try:
            unwanted = await _unwanted(session, results)
        except PocError as error:
            # The items stay unseen, so the next fetch brings them again, after the usual interval.
            failed: Results = [(feed, FeedFailed(f"Its items could not be read. {error}")) for feed in feeds]
            await self._change(session, lambda stored: stored.newsroom.add(failed, session.feeds, bool))
            raise
        return await self._change(
            session, lambda stored: stored.newsroom.add(results, session.feeds, lambda s: s not in unwanted)
        )

    async def run_live(self) -> None:
        """Start a background task for each live session with a fetch or a turn due."""
        for document in await self._documents.list(status=LIVE, limit=2 * MAX_LIVE):
            stored, name = SessionData.model_validate(document.data), f"trenches/{document.id}"
            due = stored.step_is_due or stored.feeds_due(self._feeds.active(stored.live.enabled))
            if due and not await self.services.runs.alive(name):
                with suppress(Busy, Conflict):
                    await self.services.runs.start(name, partial(self._tick, document.id), back_off=True)

    async def _tick(self, id: str) -> None:
        try:
            session = await self.refresh(id, force=False)
            if session.stored.step_is_due:
                await self._change(
                    session, lambda stored: setattr(stored, "last_auto_step_at", datetime.now(UTC))
                )
                await self.step(id, requests.Step())
        except (NotFound, EpisodeOver):
            # Its episode was deleted, or played to the end, through the generic routes.
            with suppress(NotFound):
                await self._documents.update(id, lambda data: data | {"live": {"enabled": False}}, status="")

    async def _choices(
        self,
        session: ServedSession,
        request: requests.Step,
        signals: Sequence[Signal],
        reacting: Sequence[str],
    ) -> tuple[dict[str, ChosenMove], dict[str, str], Readings]:
        """The chosen moves, the episode's own players that move besides, and the readings of the news."""
        simulator, state = session.simulator, session.episode.state
        requests.check_predictions(simulator, request.predictions)
        choices = requests.given_choices(simulator, state, request.actions)
        seats = [simulator.known_entity(seat) for seat in reacting] or simulator.seats
        readings = await simulator.read_signals(signals) if signals else ()
        players, seated = session.episode.players, {}
        if request.autofill or not choices:
            # The heuristic and the bound models are asked here, so that they see this turn's news. The
            # episode's other players move during the step, unless a prediction must be attached to the move.
            left = [seat for seat in seats if seat not in choices]
            seated = {
                seat: player
                for seat in left
                if (player := players[seat]) and player != "heuristic" and seat not in request.predictions
            }
            if any(readings):
                state = await asyncio.to_thread(simulator.with_news, state, signals, readings)
            bindings = {
                seat: SeatModel() if players[seat] else binding_for(seat)
                for seat in left
                if seat not in seated
            }
            choices |= await choose(simulator, state, bindings, self.services.settings.move_timeout)
        return requests.with_predictions(choices, request.predictions), seated, readings

    async def _new_episode(self, request: requests.Create) -> ServedEpisode:
        start, _ = await asyncio.to_thread(request.start, self.services)
        return await self.services.episodes.create(start)

    async def _new_session(self, episode: ServedEpisode, reactions: Sequence[Reaction] = ()) -> ServedSession:
        stored = SessionData(episode_id=episode.id, reactions=list(reactions))
        return self._session(await self._documents.create(stored.model_dump(mode="json")), episode)

    async def _change(self, session: ServedSession, change: Callable[[SessionData], None]) -> ServedSession:
        """Apply `change` to the stored session, retrying on conflict. Skipped if it was reset meanwhile."""
        while (document := await self._documents.get(session.id)).data["episode_id"] == session.episode.id:
            stored = SessionData.model_validate(document.data)
            await asyncio.to_thread(change, stored)
            with suppress(Conflict):
                data, status = stored.model_dump(mode="json"), LIVE if stored.live.enabled else ""
                return self._session(
                    await self._documents.replace(document, data, status=status), session.episode
                )
        return session

    def _session(self, document: Document, episode: ServedEpisode) -> ServedSession:
        stored = SessionData.model_validate(document.data)
        return ServedSession(
            document.id, document.created_at, stored, episode, self._feeds.active(stored.live.enabled)
        )


async def _unwanted(session: ServedSession, results: Results) -> set[Signal]:
    """The new items that are unrelated, or are meant for an entity that this theatre lacks."""
    simulator = session.simulator
    new = await asyncio.to_thread(session.stored.newsroom.new_signals, results, session.feeds)
    unwanted = {signal for signal in new if not set(signal.audience) <= set(simulator.seats)}
    unread = [signal for signal in new if signal not in unwanted]
    for start in range(0, len(unread), MAX_SIGNALS):
        batch = unread[start : start + MAX_SIGNALS]
        readings = await simulator.read_signals(batch)
        unwanted.update(signal for signal, reading in zip(batch, readings, strict=True) if not reading)
    return unwanted


def _stamped(play: Play, receipt: str | None) -> Play:
    """Gives each move its time and receipt, which are thus stored in the same write as the turn."""
    stamp = {STAMP: datetime.now(UTC).isoformat()} | ({RECEIPT: receipt} if receipt else {})
    inputs = dict(play.inputs or {})
    given = inputs.get("metadata", {})
    moving = [seat for seat in dict.fromkeys([*play.players, *given]) if seat not in inputs.get("idle", ())]
    return attrs.evolve(
        play, inputs=inputs | {"metadata": {seat: given.get(seat, {}) | stamp for seat in moving}}
    )


def _reaction_to(signals: Sequence[Signal], episode: ServedEpisode) -> Reaction:
    """The turn just played, with all of its news."""
    ids = [id for kept in episode.state.reactions if kept.turn == episode.turn for id in kept.event_ids]
    return Reaction.of(episode.state.last_turn, signals, tuple(ids))


def play_of(
    simulator: TrenchesSimulator,
    choices: Mapping[str, ChosenMove],
    signals: Sequence[Signal],
    readings: Readings = (),
    seated: Mapping[str, str] | None = None,
) -> Play:
    """The server's `Play` for one turn. An entity with no chosen move and no `seated` player is idle."""
    own = {seat: {"mode": SEATED, "player": player} for seat, player in (seated or {}).items()}
    seats = [seat for seat in simulator.seats if seat not in own]
    inputs = {
        "signals": [signal.model_dump(mode="json") for signal in signals],
        **as_inputs(readings),
        "idle": [seat for seat in seats if seat not in choices],
        "metadata": {seat: choice.metadata for seat, choice in choices.items() if choice.metadata} | own,
    }
    players = {seat: choices.get(seat) or ChosenMove(HOLD) for seat in seats}
    return Play(players=players, inputs={name: value for name, value in inputs.items() if value}, turns=1)
