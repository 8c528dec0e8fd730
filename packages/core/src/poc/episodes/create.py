"""`poc.make` and `poc.replay`: start a new episode, or rebuild one from its record."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from poc.agents.arms import ArmLike, players_for
from poc.agents.players import DEFAULT_TIMEOUT_S, Player, PolicyPlayer
from poc.episodes.episode import Episode
from poc.episodes.jsonl import read_episode
from poc.errors import BadInput, Unknown
from poc.files.json_values import strict_json
from poc.game.luck import whole_seed
from poc.game.reading_simulator import load_reader
from poc.game.record import Record
from poc.game.replaying import Diverged, played_again
from poc.game.simulator import SIMULATORS, AnySimulator
from poc.scenarios.files import check_scenarios
from poc.scenarios.resolve import resolve_target
from poc.scenarios.simulator_files import find_simulator
from poc.scenarios.warnings import warn_before_playing


def make(
    simulator: str | Path,
    /,
    *,
    seed: int = 0,
    scenario: str | Mapping[str, Any] | None = None,
    players: Mapping[str, ArmLike | None] | None = None,
    **options: Any,
) -> Episode:
    """A new episode of a simulator (an id or `file.py:Name`) or a pack, played up to the caller's first move.

    `scenario` is an id or a scenario; the default is the first. `players` gives seats to policies or
    engines, and `{seat: None}` takes over one that the simulator would fill. Other keywords are its options.
    """
    target = resolve_target(simulator, None, options)
    if scenario is None or isinstance(scenario, str):
        scenario = target.scenario(scenario)
    check_scenarios(target.simulator, [scenario], "The scenario")
    warn_before_playing(target, [scenario], once=True)
    load_reader(target.simulator)
    seated = seat_players(target.simulator, players or {})
    episode = Episode(target.simulator, strict_json(scenario), whole_seed(seed), seated)
    if not episode.done and not episode.to_move and len(seated) < len(target.simulator.seats):
        episode.step()
    return episode


def replay(
    record: Record | Mapping[str, Any] | Path | str,
    *,
    turn: int | None = None,
    players: Mapping[str, ArmLike | None] | None = None,
    simulator: str | None = None,
) -> Episode:
    """Replay a record, a result or a file of either up to `turn`, and check that it matches.

    No engine or model is called. The episode can be inspected, forked and played on, and an engine in
    `players` continues from the state that it saved. `simulator` is the `file.py:Name` of uninstalled rules.
    """
    record = read_record(record)
    rules = _rules_of(record, simulator)
    if rules.rules_version != record.rules_version:
        raise BadInput(
            f"This was played under {rules.id} rules {record.rules_version}, and rules {rules.rules_version} "
            "are installed. It can be read, but not played again."
        )
    if turn is not None and not 0 <= turn <= len(record.turns):
        raise BadInput(f"There is no turn {turn}: pick one from 0 to {len(record.turns)}.")
    game = rules(**record.options)
    check_scenarios(game, [record.scenario], "The record's scenario")
    episode = Episode(game, record.scenario, record.seed, seat_players(game, players or {}))
    turns = played_again(game, episode.current, record.turns[:turn], data_optional=game.packs_records)
    for current, played, _ in turns:
        episode.commit(current, played)
    episode.current = episode.current.branched()
    if episode.turn < len(record.turns):
        return episode
    if episode.record().outcomes != record.outcomes:
        raise Diverged("The replay ends with a different outcome from the one in the record.")
    episode.reseed(record.reseed)
    return episode


def _rules_of(record: Record, named: str | None) -> type[AnySimulator]:
    try:
        rules = find_simulator(named) if named else SIMULATORS.get(record.simulator)
    except Unknown as error:
        raise Unknown(f"{error} If it is in a file, give that as the simulator: file.py:Name.") from None
    if rules.id != record.simulator:
        raise BadInput(f"This was played on the {record.simulator!r} simulator, not on {rules.id!r}.")
    return rules


def read_record(record: Record | Mapping[str, Any] | Path | str) -> Record:
    if isinstance(record, Record):
        return record
    return Record.read(read_episode(Path(record)) if isinstance(record, str | Path) else record)


def seat_players(
    simulator: AnySimulator, arms: Mapping[str, ArmLike | None], timeout: float = DEFAULT_TIMEOUT_S
) -> dict[str, Player]:
    """Build a player for each seat in `arms`, and the simulator's house players for the other seats."""
    house = {seat: policy for seat, policy in simulator.house_players().items() if seat not in arms}
    own: dict[str, Player] = {seat: PolicyPlayer(policy, timeout=timeout) for seat, policy in house.items()}
    return own | players_for(simulator, arms, timeout)
