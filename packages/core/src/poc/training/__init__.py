"""Any simulator as a training environment, and played episodes as training data.

The Gymnasium and PettingZoo classes need the `training` extra. The rest needs nothing more than core.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from poc.training.export import chat_examples, preference_pairs
from poc.training.rollouts import Rollout, rollout_group
from poc.training.trl_env import TrlEnv

if TYPE_CHECKING:
    from poc.training.gym_env import GymEnv
    from poc.training.zoo_envs import AecEnv, ParallelEnv

__all__ = [
    "AecEnv",
    "GymEnv",
    "ParallelEnv",
    "Rollout",
    "TrlEnv",
    "chat_examples",
    "preference_pairs",
    "rollout_group",
]

_OPTIONAL = {"GymEnv": "gym_env", "AecEnv": "zoo_envs", "ParallelEnv": "zoo_envs"}


def __getattr__(name: str) -> Any:
    if name not in _OPTIONAL:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(importlib.import_module(f"{__name__}.{_OPTIONAL[name]}"), name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{name} needs {error.name}. Run: pip install gymnasium pettingzoo", name=error.name
        ) from error
