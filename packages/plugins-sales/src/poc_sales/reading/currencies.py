"""Knows currencies by their signs, codes and names, and how each language writes a sum."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from poc_sales.languages import language_code

if TYPE_CHECKING:
    from babel import Locale

_NAMED = {"usd": "$", "dollar": "$", "buck": "$", "us$": "$", "eur": "€", "euro": "€", "gbp": "£"}
_NAMED |= {"pound": "£", "quid": "£", "ils": "₪", "nis": "₪", "shekel": "₪", 'ש"ח': "₪", "inr": "₹"}
_NAMED |= {"rupee": "₹", "rs": "₹", "jpy": "¥", "yen": "¥", "円": "¥", "franc": "CHF", "franken": "CHF"}
_NAMED |= {"dólare": "$", "kr": "kr", "zł": "zł", "kč": "Kč", "rp": "Rp"}

SIGNS = "$¢£¤¥֏৳฿៛\u20a0-\u20c0"
"""Unicode's currency signs, for use in a character class."""
MARK = "¤"
"""Put before a currency code that could be taken for a word once it is in lower case, such as TRY."""
CODES = "usd|eur|gbp|ils|nis|cad|aud|chf|inr|jpy|sek|nok|dkk|pln|kr|zł|kč|rs|rp"
UNIT = (
    rf"{MARK}[a-z]{{3}}|(?:(?<![a-z])(?:us|ca?|au?|nz|hk|mx|nt|cn|jp|[rs]))?[{SIGNS}]"
    rf"|(?<![^\W\d])(?:{CODES})(?![^\W\d])"
)
"""A pattern for a currency, in lower case, that may stand on either side of its number."""
NAMES = 'dollars?|bucks|euros?|pounds?|quid|shekels?|rupees?|yen|francs?|franken|dólares|kr|zł|ש"ח'
_REGION = re.compile(r"[a-z]{2,3}[-_]([a-z]{2})\b", re.IGNORECASE)
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))


def is_code(code: str) -> bool:
    """Whether this is the ISO 4217 code, in capitals, of a currency in use."""
    return code in _codes()


@lru_cache(maxsize=256)
def currency_symbol(name: str) -> str:
    """`€` for "EUR", "euros" or "€". A currency without a sign keeps its code, an unknown one its name."""
    name = name.strip()
    name = name.removeprefix(MARK) or name
    lower = name.lower()
    if known := _NAMED.get(lower) or _NAMED.get(lower.removesuffix("s")):
        return known
    if len(name) == 3 and is_code(name.upper()):
        from babel.numbers import get_currency_symbol

        sign = get_currency_symbol(name.upper(), "en")
        return sign if len(sign) == 1 else name.upper()
    return name.upper() if re.fullmatch(UNIT, lower) else name


@lru_cache(maxsize=4096)
def format_money(amount: float, currency: str = "$", language: str = "en") -> str:
    """`$3,150`, `$49.50` where there are cents, or `2.610 €` in German."""
    before, after, locale = _style(currency, language)
    digits = f"{amount:,.2f}".removesuffix(".00")
    if locale:
        from babel.numbers import format_decimal

        pattern = "#,##,##0" if locale.currency_formats["standard"].grouping == (3, 2) else "#,##0"
        digits = format_decimal(digits.replace(",", ""), pattern + ".00" * ("." in digits), locale)
    return before + " ".join(digits.split()) + after


@lru_cache(maxsize=256)
def _style(currency: str, language: str) -> tuple[str, str, Locale | None]:
    """What stands before and after the digits, and the locale that writes them. None is plain English."""
    symbol = currency_symbol(currency)
    locale = _locale(language, symbol)
    if locale is None:
        leads = len(symbol) == 1 or re.search(f"[{SIGNS}]$", symbol)
        return (symbol, "", None) if leads else ("", f" {symbol}".rstrip(), None)
    # A local sign that the readers would not know for money, such as Ft, gives way to the code.
    local = locale.currency_symbols.get(symbol, symbol)
    symbol = local if re.fullmatch(UNIT, local.lower().rstrip(".")) else symbol
    pattern = locale.currency_formats["standard"]
    before, after = (
        side[0].translate(_DIRECTION_MARKS).replace("\xa0", " ").replace("¤", symbol)
        for side in (pattern.prefix, pattern.suffix)
    )
    return before + " " * before[-1:].isalpha(), " " * after[:1].isalpha() + after, locale


def _locale(language: str, symbol: str) -> Locale | None:
    """The language as written in the region named, or else where the currency is from: de_CH for CHF."""
    code, region = language_code(language), _REGION.match(language.strip())
    if code == "en" and (not region or region[1].upper() in ("US", "GB")):
        return None
    from babel import Locale, localedata

    home = region[1].upper() if region else symbol[:2] if is_code(symbol) else ""
    names = (f"{code}_{home}", code) if code.isalpha() else ()
    return next((Locale.parse(name) for name in names if localedata.exists(name)), None)


@cache
def _codes() -> frozenset[str]:
    from babel.core import get_global

    used = get_global("territory_currencies").values()
    return frozenset(
        code for history in used for code, _, ended, is_tender in history if is_tender and not ended
    )
