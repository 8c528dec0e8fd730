"""Makes untrusted text safe to show in a terminal, a web page or a spreadsheet."""

import re

# Controls can drive a terminal, direction overrides can reorder a verdict, and surrogates cannot be saved.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object, limit: int | None = None) -> str:
    """Replace control characters other than newlines and tabs, and cut the text to `limit` characters."""
    shown = _UNPRINTABLE.sub("\ufffd", str(text).replace("\r\n", "\n"))
    return shown if limit is None or len(shown) <= limit else shown[: limit - 3] + "..."


def line(text: object, limit: int | None = None) -> str:
    """`printable` on one line: each run of whitespace becomes one space."""
    return printable(" ".join(str(text).split()), limit)
