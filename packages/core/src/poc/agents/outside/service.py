"""The address and the keys of a deployed agent, checked before anything is sent."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from urllib.parse import quote, urlsplit

from poc.errors import BadInput
from poc.files.keys import keys_in_url
from poc.providers.models import is_http_url
from poc.settings import env_value

CONVERSATION_HEADER = "x-conversation-id"
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def checked_url(url: str | None, missing: str) -> str:
    """The URL, if it can be posted to. `missing` is the message for one that cannot."""
    if not url or not is_http_url(url):
        raise BadInput(missing)
    if "@" in urlsplit(url).netloc:
        raise BadInput("The url is stored in results, so it must hold no password. Use token_env=VARIABLE.")
    return url


def refuse_key_in(url: str) -> str:
    """The URL, unless its query holds a key. One that is typed as a parameter is stored."""
    if keys_in_url(url):
        raise BadInput(
            "The url is stored in results, so its query must hold no key. Use token_env=VARIABLE, "
            "or ${VARIABLE} in the url of http[config=FILE]."
        )
    return url


def token_in(variable: str | None) -> str | None:
    """The bearer token that `token_env` names. The name is never repeated, in case it is the token itself."""
    if not variable:
        return None
    token = env_value(variable) if _VARIABLE.fullmatch(variable) else ""
    if not (token and token.isascii() and token.isprintable()):
        raise BadInput("The variable that token_env names must be set, to a token of one line.")
    return token


def spellings(keys: Iterable[str | None]) -> list[str]:
    """Each key as a server may echo it: plain, bare of a scheme such as Bearer, in JSON and in a URL."""
    found = {part for key in keys if key for part in (key, key.rpartition(" ")[2])}
    escaped = {json.dumps(key)[1:-1] for key in found}
    found |= escaped | {key.replace("/", "\\/") for key in escaped} | {quote(key, safe="") for key in found}
    return sorted(found, key=len, reverse=True)
