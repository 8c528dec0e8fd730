"""The settings of a run. `poc run`, `poc.compare` and the server all take theirs from these models."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from poc.agents.players import DEFAULT_TIMEOUT_S
from poc.errors import BadInput, describe_invalid
from poc.providers import ModelSession

SESSION_SETTINGS = ("prices", "max_tokens", "max_cost", "cache")


class RemoteConfig(BaseModel):
    """The settings that an HTTP request may choose. None of them names a file, an address or a cap."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: int = Field(0, description="The random seed. Every arm gets the same random draws.")
    repeats: int = Field(1, ge=1, description="Episodes per scenario and arm.")
    limit: int | None = Field(None, ge=1, description="Play only this many scenarios or generated worlds.")
    model: str | None = Field(None, description="The provider/model that engines use. Default: POC_MODEL.")
    seat: str | None = Field(None, description="The seat that the arms take. Default: the simulator's first.")
    others: str | None = Field(None, description="The arm in the other seats. Default: heuristic.")
    metric: str | None = Field(None, description="wins, return or a measure. Default: the simulator's.")
    until_decided: bool = Field(False, description="Stop once every pair of arms has a winner.")
    simulator: str | None = Field(None, description="The simulator, if no pack names it.")
    options: dict[str, Any] = Field({}, description="The simulator's options.")


class RunConfig(RemoteConfig):
    """Everything about a run except its target and its arms."""

    out: Path | None = Field(None, description="The results folder. Default: under ./benchmark_results.")
    checks: Path | None = Field(None, description="A file of checks to judge each episode with.")
    concurrency: int | None = Field(
        None, ge=1, description="Episodes at once per process. Default: up to 64."
    )
    workers: int | None = Field(None, ge=1, description="Play in this many local processes.")
    scheduler: str | None = Field(None, description="Play on the Dask cluster at this address.")
    timeout: float = Field(DEFAULT_TIMEOUT_S, gt=0, description="Seconds that a player has for one move.")
    overwrite: bool = Field(False, description="Replace results that were played with other settings.")
    prices: Path | None = Field(None, description="A price table that overrides the list prices.")
    max_tokens: int | None = Field(None, description="Stop once the run has used this many tokens.")
    max_cost: float | None = Field(None, description="Stop once the run has cost this much.")
    cache: Path | None = Field(None, description="A folder in which to keep model replies for reuse.")

    @classmethod
    def of(cls, *, others: object = None, checks: object = None, **settings: Any) -> Self:
        """Validate the settings, or raise `BadInput`. None means the default.

        `others` may be any arm, and `checks` a dict of them.
        """
        try:
            config = cls(**{name: value for name, value in settings.items() if value is not None})
        except ValidationError as error:
            raise BadInput(f"{describe_invalid(error)}.") from None
        if config.workers and config.scheduler:
            raise BadInput("Give either workers or a scheduler, not both.")
        return config.model_copy(update={"others": others, "checks": checks})

    def session(self) -> ModelSession:
        """A new session with this run's model, prices, caps and cache."""
        return ModelSession(self.model, **{name: getattr(self, name) for name in SESSION_SETTINGS})
