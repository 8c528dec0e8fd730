"""The options of the Trenches simulator, and the setup that is derived from them."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any, Literal

import attrs
from pydantic import Field, model_validator

from poc import BadInput, ReaderOptions
from poc.errors import Unknown
from poc.files import Content
from poc_trenches.content.plain import plain
from poc_trenches.content.replay import Replay, bundled_replays
from poc_trenches.content.theatre import Theatre, bundled_theatre
from poc_trenches.content.tuning import TUNING

Stage = Literal["stage_1_dense", "stage_2_partial", "stage_3_sparse"]
MAX_TURNS = 10_000
FILES: dict[str, type[Content]] = {"theatre": Theatre, "replay": Replay}
"""The options that name a file. Each is stored as `<option>_data`, so a record needs no file."""

_PATH: dict[str, Any] = {"format": "path"}


class TrenchesOptions(ReaderOptions):
    max_turns: int = Field(20, ge=1, le=MAX_TURNS, description="The turn after which the game stops.")
    training_stage: Stage = Field(
        "stage_3_sparse", description="1: no fog. 2: fog and sparse rewards. 3: oversight too."
    )
    theatre: str | None = Field(None, description="A theatre file, TOML or JSON.", json_schema_extra=_PATH)
    theatre_data: Theatre | None = Field(None, description="A theatre, given in full.")
    replay_id: str | None = Field(None, description="A bundled replay.")
    replay: str | None = Field(None, description="A replay file, JSON or TOML.", json_schema_extra=_PATH)
    replay_data: Replay | None = Field(None, description="A replay, given in full.")
    replay_start_index: int | None = Field(
        None, ge=0, description="The last event known at the start. None: drawn from the seed."
    )

    @model_validator(mode="before")
    @classmethod
    def _read_files(cls, given: dict[str, Any]) -> dict[str, Any]:
        for name, model in FILES.items():
            if isinstance(path := given.get(name), str | Path):
                content = given.get(f"{name}_data") or model.read(Path(path).expanduser())
                given = {**given, name: None, f"{name}_data": content}
        return given


@attrs.frozen(slots=False)
class TrenchesSetup:
    """What is fixed for a whole game: the theatre, the replay and which rules are on."""

    theatre: Theatre
    plain_theatre: Theatre = attrs.field(eq=False, repr=False)
    """The same, for code that reads it on every turn."""
    replay: Replay | None
    replay_start: int | None
    max_turns: int
    fog: bool
    sparse: bool
    oversight: bool
    resting_bonds: dict[str, float]

    @classmethod
    def of(cls, options: TrenchesOptions) -> TrenchesSetup:
        theatre, replay = options.theatre_data or bundled_theatre(), _replay_of(options)
        start, stage = options.replay_start_index, options.training_stage
        if replay:
            replay.check_against(theatre)
        if start is not None and not replay:
            raise BadInput("replay_start_index needs a replay. Give replay_id too.")
        if start is not None and replay and start > len(replay.events) - 2:
            raise BadInput(f"replay_start_index must be from 0 to {len(replay.events) - 2}, not {start}.")
        fog = stage != "stage_1_dense"
        return cls(
            theatre=theatre,
            plain_theatre=plain(theatre) if options.theatre_data else _plain_bundled_theatre(),
            replay=replay,
            replay_start=start,
            max_turns=options.max_turns,
            fog=fog,
            sparse=fog,
            oversight=stage == "stage_3_sparse",
            resting_bonds=_resting_bonds(theatre),
        )


@cache
def _plain_bundled_theatre() -> Theatre:
    return plain(bundled_theatre())


def _resting_bonds(theatre: Theatre) -> dict[str, float]:
    rules, bonds = TUNING.coalitions, {}
    for actor in theatre.actors:
        for other, key in theatre.pairs[actor.id].items():
            hostile = other in actor.rivals or actor.id in theatre.actor[other].rivals
            bonds[key] = rules.ally if other in actor.allies else rules.rival if hostile else rules.neutral
    return bonds


def _replay_of(options: TrenchesOptions) -> Replay | None:
    if options.replay_id is None:
        return options.replay_data
    if options.replay_data:
        raise BadInput("Give replay_id or a replay file, not both.")
    if options.replay_id not in bundled_replays():
        raise Unknown.among("replay", options.replay_id, bundled_replays())
    return bundled_replays()[options.replay_id]
