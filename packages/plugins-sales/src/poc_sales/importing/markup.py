"""Turns a message that was exported as HTML into the text that its reader saw."""

from __future__ import annotations

import html
import re

# An HTML tag that is closed, or needs no closing. "<3", "a < b", "</joke>" and "<pat@example.com>" are text.
_CLOSED = "a|b|i|u|p|em|strong|span|div|font|sup|sub|code|pre|li|ul|ol|td|table|blockquote|h[1-6]|body|html"
_MARKUP = re.compile(rf"</(?:{_CLOSED})>|<(?:br|hr|p|div|li|img)(?:\s[^<>]{{0,2000}})?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}\d{0,2}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});")
# html.parser takes minutes over a message of tags that never close, so tags are found by a pattern.
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<unseen>script|style|title)\b[^<>]*+>.*?(?:</(?P=unseen)>|\Z)|<[!?][^<>]*+>"
    r"""|</?(?P<name>[a-z][a-z\d:-]*+)(?:\s(?:"[^"<]*+"|[^<>])*+)?/?>""",
    re.IGNORECASE | re.DOTALL,
)
_BLOCK = re.compile(r"p|div|br|hr|li|tr|ul|ol|table|blockquote|pre|section|h[1-6]")
# Raised digits are cents if there are two of them after a whole number, and otherwise a footnote's mark.
_CENTS = re.compile(r"(?<=\d)(?<![.,]\d)(?<![.,]\d\d)<sup\b[^<>]{0,2000}>(?=\d\d</sup>)", re.IGNORECASE)
_RAISED_DIGIT = re.compile(r"(?<=\d)(?=<su[pb]\b[^<>]{0,2000}>\d)", re.IGNORECASE)


def without_markup(text: str) -> str:
    if "<" in text and _MARKUP.search(text):
        text = _RAISED_DIGIT.sub(" ", _CENTS.sub(".", text))
        lines = (" ".join(_unescaped(line).split()) for line in _TAG.sub(_gap, text).split("\0"))
        return "\n".join(filter(None, lines))
    return _unescaped(text).strip()


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda found: html.unescape(found[0]).replace("\xa0", " "), text)


def _gap(tag: re.Match[str]) -> str:
    """What stands in a tag's place. A null character ends a line."""
    name = (tag["name"] or "").lower()
    return "\0" if _BLOCK.fullmatch(name) else " " if name in ("td", "th") else ""
