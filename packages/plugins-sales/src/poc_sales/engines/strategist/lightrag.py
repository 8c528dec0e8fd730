"""Looks up product knowledge on a LightRAG server."""

from __future__ import annotations

import json
import re
from functools import cache
from ssl import SSLContext
from typing import Any
from urllib.parse import urlsplit

from poc import BadInput, PocError
from poc_sales.engines.strategist.signals import RULES
from poc_sales.settings import SalesSettings

URL, KEY = "LIGHTRAG_API_URL", "LIGHTRAG_API_KEY"
TIMEOUT_S = 30
MAX_REPLY_BYTES = 2**20
_QUERY_CHARS = 2000
_KEYWORDS = 12
_CONTEXT_CHARS = 4000
_WORD = re.compile(r"[^\W\d_]{3,40}")
_NOTHING_FOUND = "[no-context]"
_FAILED = "No relevant context found"
"""LightRAG catches a query's exception, and answers with status 200 and a sentence that starts so."""


class KnowledgeError(PocError):
    """The LightRAG server failed. The turn fails too, so that a result never hides a missing source."""


class LightRag:
    def __init__(self) -> None:
        settings = SalesSettings.read()
        self.url, self._key = settings.lightrag_url.rstrip("/"), settings.lightrag_key
        if not self.url:
            raise BadInput(
                f"LightRAG was asked for but is not configured. Set {URL}, such as http://localhost:9621, "
                f"and {KEY} if the server has a key."
            )
        if not _is_valid_url(self.url):
            raise BadInput(f"{URL} must be an address such as http://localhost:9621, with no password in it.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise BadInput(f"{KEY} must be one line of ASCII text.")

    async def passages(self, question: str, subjects: list[str]) -> tuple[str, ...]:
        """The passages that the server finds for the question. Its own model is not called."""
        words = [word for word in _WORD.findall(question.lower()) if word not in RULES.filler]
        reply = await self._post(
            {
                "query": f"{', '.join(subjects)}: {question}"[:_QUERY_CHARS],
                "mode": "mix",
                "only_need_context": True,
                # Given no keywords, the server would call its model to find some.
                "hl_keywords": [subject[:100] for subject in subjects],
                "ll_keywords": list(dict.fromkeys(words))[:_KEYWORDS],
                "top_k": 10,
                "chunk_top_k": 5,
            }
        )
        try:
            context = json.loads(reply)["response"].strip()
        except (ValueError, TypeError, KeyError, AttributeError):
            raise KnowledgeError(f"{self.url}/query did not answer as LightRAG does. Check {URL}.") from None
        if not context or context.startswith(_FAILED):
            raise KnowledgeError(
                f"LightRAG at {self.url} could not run the query, although it gave status 200. Its log has "
                'the cause after "Query failed". Check its embedding model and its storage.'
            )
        return () if context.endswith(_NOTHING_FOUND) else _passages(context)

    async def _post(self, body: dict[str, Any]) -> bytes:
        import httpx2

        headers, content = {"X-API-Key": self._key} if self._key else {}, b""
        try:
            async with (
                httpx2.AsyncClient(verify=_certificates(), timeout=TIMEOUT_S, headers=headers) as client,
                client.stream("POST", f"{self.url}/query", json=body) as response,
            ):
                if not response.is_success:
                    advice = f" Check {KEY}." if response.status_code in (401, 403) else ""
                    raise KnowledgeError(
                        f"LightRAG at {self.url} gave status {response.status_code}.{advice}"
                    )
                async for chunk in response.aiter_bytes():
                    if len(content := content + chunk) > MAX_REPLY_BYTES:
                        raise KnowledgeError(f"LightRAG at {self.url} sent more than the limit of 1 MiB.")
        except httpx2.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise KnowledgeError(f"LightRAG at {self.url} could not be reached: {cause}.") from None
        return content


def _is_valid_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        return False
    return is_web and bool(parts.hostname) and "@" not in parts.netloc and not parts.query


def _passages(context: str) -> tuple[str, ...]:
    """Extract passages from LightRAG's context, one JSON object per line. Source text comes first."""
    items = []
    for line in context.splitlines():
        try:
            items += [json.loads(line)] if line.startswith("{") else []
        except ValueError:
            continue
    found = [str(item[field]) for field in ("content", "description") for item in items if item.get(field)]
    kept, room = [], _CONTEXT_CHARS
    for passage in dict.fromkeys(found or filter(None, [context])):
        if room > 0:
            kept.append(passage[:room].replace("<SEP>", " "))
            room -= len(passage)
    return tuple(kept)


@cache
def _certificates() -> SSLContext:
    import httpx2

    return httpx2.create_ssl_context()
