"""Removes keys, tokens and passwords from replies and logs, including quoted third-party errors."""

from __future__ import annotations

import logging
import os
import re
from typing import Any

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_MIN_SECRET_CHARS = 8
# Whole reports pass through here, so a value ends where a CSV cell, an HTML tag or a JSON string would.
_IN_QUERY = re.compile(r"(token=|password=)[^&\s\"'<>,\\\[\]]+")
# A port that ends its cell is no password, even if the next cell holds an `@`.
_BEFORE_HOST = re.compile(r"(://[^/@:,\[\s\"<>]*:)(?!\d+[,\]])[^/\s\"<>]+(?=@)")


def redacted(text: str) -> str:
    """Replace tokens and passwords in URLs, and the values of variables named like secrets, by `[secret]`."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= _MIN_SECRET_CHARS:
            text = text.replace(value.strip(), "[secret]")
    return _BEFORE_HOST.sub(r"\1[secret]", _IN_QUERY.sub(r"\1[secret]", text))


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "redacting": {"()": f"{__name__}.RedactingFormatter", "fmt": "%(asctime)s %(levelname)s %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "redacting"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"uvicorn.access": {"level": "INFO"}, "uvicorn.error": {"level": "WARNING"}},
}
"""The logging configuration of the server and of the processes that play its comparisons."""
