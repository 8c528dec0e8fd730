"""`openenv`'s own server around an environment that does nothing: python openenv_trivial.py PORT"""

import sys
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class Trivial(Environment):  # type: ignore[misc]
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed: int | None = None, episode_id: str | None = None, **more: Any) -> Any:
        return Observation()

    def step(self, action: Any, timeout_s: float | None = None, **more: Any) -> Any:
        return Observation(reward=0.0)

    @property
    def state(self) -> Any:
        return State()


if __name__ == "__main__":
    app = create_fastapi_app(Trivial, Action, Observation)
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="critical")
