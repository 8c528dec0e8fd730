"""The HTTP client of the built-in providers.

It uses aiohttp because httpx2 takes about five times the CPU per call when many calls are in flight.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Any, TypeVar
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies

import aiohttp
from pydantic import BaseModel, ValidationError

from poc.errors import describe_invalid
from poc.providers.error_parsing import classify, error_in
from poc.providers.errors import ProviderError
from poc.providers.protocol import Endpoint

CONNECT_TIMEOUT_S = 10.0
_ONLY_WITH_TOOLS = ("tool_choice", "parallel_tool_calls")
_AZURE_HOSTS = (".azure.com", ".azure-api.net")

Body = TypeVar("Body", bound=BaseModel)


class HttpProvider:
    """Base class for a provider that POSTs JSON to one URL. The names in `headers` are in lower case."""

    def __init__(self, endpoint: Endpoint, url: str, headers: dict[str, str]) -> None:
        self._url = url
        parts = urlsplit(url)
        self._host = parts.netloc
        headers = {"accept": "application/json", "user-agent": "strategist", **headers}
        headers["content-type"] = "application/json"
        headers |= key_headers(url, endpoint.key)
        proxy = proxy_for(parts)
        tls: Any = True
        if parts.scheme == "https" or (proxy or "").startswith("https:"):
            import httpx2

            # Trusts SSL_CERT_FILE or SSL_CERT_DIR, else the system's store, also on macOS and Windows.
            tls = httpx2.create_ssl_context(trust_env=True)
        self._client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=tls, limit=1000, keepalive_timeout=5),
            headers=headers,
            proxy=proxy,
            # Keep a load balancer's cookies even when its address is an IP number.
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            # `chat` limits the whole attempt. Connecting gives up sooner, to tell the two timeouts apart.
            timeout=aiohttp.ClientTimeout(sock_connect=min(CONNECT_TIMEOUT_S, endpoint.timeout / 2)),
        )

    async def post(self, body: dict[str, Any], reply_type: type[Body]) -> Body:
        """Send one request and validate the response. Raises `ProviderError` for any failure."""
        data = json.dumps(body).encode()
        try:
            async with self._client.post(self._url, data=data, allow_redirects=False) as response:
                return _parse(response, await response.read(), reply_type)
        except aiohttp.ConnectionTimeoutError:
            raise ProviderError("connect_timeout", f"Connecting to {self._host} timed out.") from None
        except aiohttp.ClientConnectorCertificateError as error:
            raise ProviderError(
                "config",
                f"The certificate of {self._host} is not trusted: {error.certificate_error}. "
                "Name its issuer's certificate in SSL_CERT_FILE.",
            ) from None
        except aiohttp.ClientConnectorError as error:
            message = f"{error}. Check the base URL and that the server is running."
        except aiohttp.ClientError as error:
            message = f"The connection to {self._host} broke ({type(error).__name__})."
        raise ProviderError("connection", message)

    async def aclose(self) -> None:
        await self._client.close()


def key_headers(url: str, key: str | None) -> dict[str, str]:
    """The headers that carry a key to a chat API."""
    if not key:
        return {}
    parts = urlsplit(url)
    # Azure takes a key in a header of its own, and only a signed token (a JWT) as the bearer.
    azure = "api-version=" in parts.query or (parts.hostname or "").endswith(_AZURE_HOSTS)
    own = {"api-key": key} if azure and not key.startswith("eyJ") else {}
    return {"authorization": f"Bearer {key}"} | own


def url_of(base_url: str, path: str) -> str:
    """The base URL ending in `path`, some or all of which it may already have. Its query is kept."""
    address, mark, query = base_url.partition("?")
    address = address.removesuffix(path)
    if path.startswith("/v1/"):
        address = address.removesuffix("/v1")
    return f"{address}{path}{mark}{query}"


def with_extra_body(body: dict[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """Add the user's fields. An object that the body already has, such as `provider`, is added to."""
    for name, value in extra.items():
        if name in _ONLY_WITH_TOOLS and "tools" not in body:
            continue
        both_objects = isinstance(value, dict) and isinstance(body.get(name), dict)
        body[name] = body[name] | value if both_objects else value
    return body


def proxy_for(url: SplitResult) -> str | None:
    """The proxy that HTTP_PROXY, HTTPS_PROXY or ALL_PROXY names for a URL. Loopback and NO_PROXY get none.

    aiohttp's own `trust_env` ignores ALL_PROXY, reads `.netrc`, and uses a thread for every request.
    """
    if url.hostname in ("localhost", "127.0.0.1", "::1"):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or any(_exempts(entry, url) for entry in proxies.get("no", "").lower().split(",")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _exempts(entry: str, url: SplitResult) -> bool:
    """Whether an entry of NO_PROXY (`*`, a domain, a host and port, a URL or an IP range) covers `url`."""
    host, name = url.hostname or "", entry.strip()
    with suppress(ValueError):
        return ip_address(host) in ip_network(name.strip("[]"), strict=False)
    scheme, _, name = name.rpartition("://")
    if not name or scheme not in ("", "all", url.scheme):
        return False
    hosts = (host, url.netloc.lower())
    if name == "*" or name.rstrip("/") in hosts:
        return True
    covers_subdomains = not scheme or name.startswith("*")
    return covers_subdomains and any(each.endswith("." + name.lstrip("*.")) for each in hosts)


def _parse(response: aiohttp.ClientResponse, content: bytes, reply_type: type[Body]) -> Body:
    status = response.status
    if status >= 300:
        raise classify(status, response.headers, content)
    # A reply cut at the token limit can end in half a character.
    text = content.decode("utf-8-sig", errors="replace")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        raise ProviderError("malformed", f"The body is not JSON: {text}", status=status) from None
    if error_in(body):
        raise classify(status, response.headers, content)
    try:
        return reply_type.model_validate(body)
    except ValidationError as error:
        message = f"The body is not a chat reply: {describe_invalid(error)}"
        raise ProviderError("malformed", message, status=status) from None
