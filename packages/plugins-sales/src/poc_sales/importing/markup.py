"""Turns a message that was exported as HTML into the text that its reader saw."""

from __future__ import annotations

import html
import re
from html.parser import HTMLParser

# An HTML tag that is closed, or needs no closing. "<3", "a < b", "</joke>" and "<pat@example.com>" are text.
_CLOSED = "a|b|i|u|p|em|strong|span|div|font|code|pre|li|ul|ol|td|table|blockquote|h[1-6]|body|html"
_MARKUP = re.compile(rf"</(?:{_CLOSED})>|<(?:br|hr|p|div|li|img)(?:\s[^<>]{{0,2000}})?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}\d{0,2}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});")
_TAG_NAME = re.compile(r"[a-z][a-z\d:-]*")
_BLOCK = re.compile(r"p|div|br|hr|li|tr|ul|ol|table|blockquote|pre|section|h[1-6]")
_UNSEEN = ("script", "style", "title")


def without_markup(text: str) -> str:
    if "<" in text and _MARKUP.search(text):
        page = _Page()
        page.feed(text.replace("<![", "<!"))  # Outlook's conditions, on which the parser can raise
        page.close()
        lines = (" ".join(line.split()) for line in "".join(page.parts).split("\0"))
        return "\n".join(filter(None, lines))
    if "&" in text:
        return _ENTITY.sub(lambda found: html.unescape(found[0]).replace("\xa0", " "), text).strip()
    return text


class _Page(HTMLParser):
    """Collects the visible text, with a null character where a line ends."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._is_hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if not _TAG_NAME.fullmatch(tag):
            self.handle_data(self.get_starttag_text() or "")
        self.handle_endtag(tag)
        self._is_hidden = tag in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        self.parts.append("\0" if _BLOCK.fullmatch(tag) else " " if tag in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.parts.append(data)
