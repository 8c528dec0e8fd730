"""One POST through either official SDK, with every failure named.

The SDKs' typed methods walk each request and build a model of each reply, and their default connection
pool looks at every socket on every request. Their plain `post` over their aiohttp transport does neither.
"""

from __future__ import annotations

import json
import os
from types import ModuleType
from typing import Any, TypeVar
from urllib.parse import urlsplit

import aiohttp
import httpx2
from pydantic import BaseModel, ValidationError

from poc.errors import describe_invalid
from poc.providers.error_parsing import classify, error_in
from poc.providers.errors import ProviderError
from poc.providers.protocol import Endpoint

CONNECT_TIMEOUT_S = 10.0

Shape = TypeVar("Shape", bound=BaseModel)


class Transport:
    """`own_account` lets the SDK send the organisation and extra headers that the environment gives it."""

    def __init__(
        self, sdk: ModuleType, client_class: Any, endpoint: Endpoint, base_url: str, *, own_account: bool
    ) -> None:
        self._sdk = sdk
        self._base_url = base_url
        self._host = urlsplit(base_url).netloc
        self._headers: dict[str, Any] = {"Content-Type": "application/json"}
        if not own_account:
            extra = os.environ.get(f"{sdk.__name__.upper()}_CUSTOM_HEADERS", "").splitlines()
            names = [line.partition(":")[0].strip() for line in extra]
            self._headers |= dict.fromkeys([*names, "OpenAI-Organization", "OpenAI-Project"], sdk.Omit())
            self._headers = {n: v for n, v in self._headers.items() if n.lower() != "authorization"}
        self._headers["Authorization"] = f"Bearer {endpoint.key}" if endpoint.key else sdk.Omit()
        loopback = urlsplit(base_url).hostname in ("localhost", "127.0.0.1", "::1")
        self._client = client_class(
            # Given no key, an SDK would look for its maker's in the environment.
            api_key=endpoint.key or "none",
            base_url=base_url,
            max_retries=0,
            # `chat` limits the attempt as a whole. Connecting gives up sooner, to tell the two apart.
            timeout=httpx2.Timeout(None, connect=min(CONNECT_TIMEOUT_S, endpoint.timeout / 2)),
            http_client=sdk.DefaultAioHttpClient(follow_redirects=False, trust_env=not loopback),
        )

    def add_header(self, name: str, value: str) -> None:
        self._headers[name] = value

    async def post(self, path: str, body: dict[str, Any], shape: type[Shape]) -> Shape:
        try:
            response = await self._client.post(
                # Given a whole URL, the SDK does not parse and join two for every request.
                self._base_url + path,
                cast_to=httpx2.Response,
                content=json.dumps(body).encode(),
                options={"headers": self._headers},
            )
        except self._sdk.APIStatusError as error:
            response = error.response
        except (self._sdk.APIConnectionError, aiohttp.ClientError) as error:
            raise self._unreachable(error) from None
        return _read(response, shape)

    def _unreachable(self, error: BaseException) -> ProviderError:
        # The SDKs report a dropped connection as a timeout, so look at what aiohttp raised.
        while error.__cause__ and not isinstance(error, aiohttp.ClientError):
            error = error.__cause__
        if isinstance(error, aiohttp.ConnectionTimeoutError):
            return ProviderError("connect_timeout", f"Connecting to {self._host} timed out.")
        if isinstance(error, aiohttp.ClientConnectorError):
            return ProviderError("connection", f"{error}. Check the base URL and that the server is running.")
        return ProviderError("connection", f"The connection to {self._host} broke ({type(error).__name__}).")

    async def aclose(self) -> None:
        await self._client.close()


def _read(response: httpx2.Response, shape: type[Shape]) -> Shape:
    status = response.status_code
    if status >= 300:
        raise classify(status, response.headers, response.content)
    try:
        # A reply cut at the token limit can end in half a character.
        body = json.loads(response.content.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        raise ProviderError("malformed", f"The body is not JSON: {response.text}", status=status) from None
    if error_in(body):
        raise classify(status, response.headers, response.content)
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        message = f"The body is not a chat reply: {describe_invalid(error)}"
        raise ProviderError("malformed", message, status=status) from None
