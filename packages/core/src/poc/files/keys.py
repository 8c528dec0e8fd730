"""Finds keys and passwords that were typed into an address or an arm, so that none is stored."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import unquote

_KEY_NAME = re.compile(
    r"(?:key|token|secret|password|passwd|pwd|credentials?|signature|authorization|jwt)$"
    r"|(?:^|[\W_])(?:auth|sig|pass|cookie)$",
    re.IGNORECASE,
)
"""The names whose values a label or a URL shows as `***`."""
_UNSTORED_NAME = re.compile(r"(^|_)(api_?key|key|token|secret|password)$", re.IGNORECASE)
"""Narrower, and fixed: with other names, stored runs would have other fingerprints and would not resume."""
_HEADER_NAME = re.compile(r"auth|key|token|secret|pass|cookie|sig|credential", re.IGNORECASE)
"""Wider, since these names often go on after the word, as `X-Auth-Id` does."""
_LONG_CODE = 20
"""Azure Functions calls its key `code`. A shorter one is a country's or a coupon's."""
_IN_QUERY = re.compile(r"[?&;](?P<name>[^=&?;#\s]{1,80})=(?P<value>(?:(?!,\s*\w+\s*=)[^&#\s\]\"])+)")
_IN_ADDRESS = re.compile(r"://[^/@:\s]*:(?P<value>[^/\s]+)@")
_IN_BRACKETS = re.compile(r"[\[,]\s*(?P<name>\w+)\s*=\s*(?P<value>(?:(?!,\s*\w+\s*=|\]\s*$).)+)")
_SETTING = re.compile(r"(?!\w*api)\w*key=[a-z_]{1,15}|(?!(?:api_?)?(?:key|token))\w*(?:key|token)=\d{1,4}")
"""A parameter that is only named like a key, such as `sort_key=price`."""


def is_unstored(parameter: str) -> bool:
    """Whether an arm's fingerprint leaves this parameter out as a secret."""
    return bool(_UNSTORED_NAME.search(parameter))


def may_hold_key(header_or_variable: str) -> bool:
    """Whether its value is to be removed from an agent's replies."""
    return bool(_HEADER_NAME.search(header_or_variable))


def stored_key_warnings(params: Mapping[str, object]) -> list[str]:
    """A warning for each parameter that a label hides, but that is stored in the fingerprint."""
    return [
        f"The parameter {name} is stored with the results. If it is a secret, give it a name that ends in "
        "_key or _token, or have your code read it from the environment."
        for name, value in params.items()
        if value and not is_unstored(name) and without_keys(f"[{name}={value}]") == f"[{name}=***]"
    ]


def keys_in_url(url: str) -> list[str]:
    """The values in a URL's query that are named like keys, as written and decoded.

    `${NAME}` and `{{name}}` are not keys.
    """
    written = [found["value"] for found in _IN_QUERY.finditer(url) if _is_key(found)]
    return [*written, *map(unquote, written)]


def without_keys(text: str) -> str:
    """An arm or a parameter with `***` for each key: in brackets, in a URL's query or before its host."""

    def hide(found: re.Match[str]) -> str:
        start, end = (at - found.start() for at in found.span("value"))
        return f"{found[0][:start]}***{found[0][end:]}"

    def is_parameter_key(found: re.Match[str]) -> bool:
        return _is_key(found) and not _SETTING.fullmatch(f"{found['name']}={found['value']}")

    text = _IN_BRACKETS.sub(lambda found: hide(found) if is_parameter_key(found) else found[0], text)
    text = _IN_QUERY.sub(lambda found: hide(found) if _is_key(found) else found[0], text)
    return _IN_ADDRESS.sub(hide, text)


def _is_key(found: re.Match[str]) -> bool:
    name, value = unquote(found["name"]), found["value"]
    if re.fullmatch(r"\$\{\w+\}|\{\{\s*\w+\s*\}\}", value):
        return False
    return bool(_KEY_NAME.search(name)) or (name.lower() == "code" and len(value) >= _LONG_CODE)
