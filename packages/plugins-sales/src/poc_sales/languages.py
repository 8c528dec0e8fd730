"""Turns a language, named as people type it, into its code, and a code into its English name."""

from __future__ import annotations

import re
from functools import cache, lru_cache

_TAG = re.compile(r"([a-z]{2,3})(?:[-_.@].*)?")
_REGION = re.compile(r"\s*\(.*\)$")


@lru_cache(maxsize=256)
def language_code(name: str) -> str:
    """`de` for "German", "Deutsch" or "de_DE". An unknown name comes back in lower case."""
    name = name.strip().lower()
    if name in ("en", "english"):
        return "en"
    tag = _TAG.fullmatch(name)
    if tag and tag[1] in _english_names():
        return tag[1]
    bare = _REGION.sub("", name)
    codes = (code.partition("_")[0] for code, known in _english_names().items() if known.lower() == bare)
    return next(codes, None) or _own_names().get(bare, name)


def language_name(code: str) -> str:
    """The English name, such as "German" for `de`. An unknown code comes back as it is."""
    return _english_names().get(language_code(code), code)


@cache
def _english_names() -> dict[str, str]:
    from babel import Locale

    return dict(Locale("en").languages)


@cache
def _own_names() -> dict[str, str]:
    """What each language with a two-letter code calls itself. This loads many locales, so it comes last."""
    from babel import Locale, localedata

    codes = (code for code in _english_names() if len(code) == 2 and localedata.exists(code))
    return {name.lower(): code for code in codes if (name := Locale(code).language_name)}
