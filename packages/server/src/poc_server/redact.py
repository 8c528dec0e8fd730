"""Removes keys, tokens and passwords from replies and logs, including quoted third-party errors."""

from __future__ import annotations

import logging
import os
import re

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_IN_URL = re.compile(r"(?<=token=)[^&\s\"']+|(?<=:)[^:/@\s]+(?=@[\w.\[-])")
_MIN_SECRET_CHARS = 8


def redacted(text: str) -> str:
    """Replace passwords in URLs, and the values of variables named like secrets, with `[secret]`."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= _MIN_SECRET_CHARS:
            text = text.replace(value.strip(), "[secret]")
    return _IN_URL.sub("[secret]", text) if "token=" in text or "://" in text else text


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))
