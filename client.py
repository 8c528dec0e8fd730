"""The OpenEnv client for a Strategist server or Space. It needs only the `openenv` package."""

from openenv.core import GenericEnvClient


class StrategistEnv(GenericEnvClient):  # type: ignore[misc]
    """Plays BoardSim at the server's own URL, and any simulator at `URL/SIMULATOR/openenv`.

    Actions and observations are dicts, whose schemas are at `/schema` under the same URL.

        with StrategistEnv("http://127.0.0.1:8000/sales/openenv").sync() as env:
            env.reset(seed=7)
            result = env.step({"text": "What matters most to you?"})
    """
