"""Works out which episode a request means, for routes that have no id in their path."""

from __future__ import annotations

import re
from contextlib import suppress

import attrs
from starlette.requests import HTTPConnection
from starlette.responses import Response

from poc_server.episodes.served import ServedEpisode
from poc_server.errors import NotFound, Refusal
from poc_server.plugin_api.services import services_of
from poc_server.web.gate.callers import is_direct_loopback

HEADER = "X-Episode-Id"
_HEADERS = (HEADER, "episode-id", "episode_id")
_LATEST = "server.game"


class NoEpisode(Refusal):
    """The request does not say which game it means."""

    status, code = 400, "no_episode"


@attrs.frozen
class CurrentEpisode:
    """Tracks a client's current episode for one group of routes. The id may also be a session id."""

    name: str

    async def find(self, request: HTTPConnection, given: str | None = None) -> str:
        """The id from `given` (the body), the query, a header or the cookie; on loopback, else the latest."""
        if given:
            return given
        sent = (request.query_params.get("episode_id"), *map(request.headers.get, _HEADERS))
        if found := next(filter(None, sent), None) or request.cookies.get(self._cookie):
            return found
        if is_direct_loopback(request):
            with suppress(NotFound):
                latest = await (await services_of(request)).documents(_LATEST).get(self.name)
                return str(latest.data["id"])
        raise NoEpisode(
            "Say which game this is for. POST /reset first, then send its episode_id in the body or in "
            f"the {HEADER} header, or keep the cookie that it sets."
        )

    async def episode(self, request: HTTPConnection, given: str | None = None) -> ServedEpisode:
        """Load the episode that `find` names, by its id or by the name that its client gave it."""
        id, services = await self.find(request, given), await services_of(request)
        try:
            return await services.episodes.get(id)
        except NotFound:
            named = await services.documents(f"{self.name}.episode").get(id)
            return await services.episodes.get(named.data["id"])

    async def remember(
        self, request: HTTPConnection, response: Response, id: str, name: str | None = None
    ) -> None:
        """Make `id` the client's current episode, by header and cookie. Call it on a reset."""
        if name:
            await (await services_of(request)).documents(f"{self.name}.episode").put(name, {"id": id})
        response.headers[HEADER] = id
        path = request.scope.get("app_root_path") or "/"
        response.set_cookie(self._cookie, id, path=path, httponly=True, secure=request.url.is_secure)
        if is_direct_loopback(request):
            await (await services_of(request)).documents(_LATEST).put(self.name, {"id": id})

    @property
    def _cookie(self) -> str:
        return "poc_episode_" + re.sub(r"\W", "_", self.name)
