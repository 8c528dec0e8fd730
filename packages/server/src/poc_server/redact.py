"""Keeps keys and tokens out of what the server says, even when a stranger's error message quotes one."""

from __future__ import annotations

import logging
import os
import re

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_IN_URL = re.compile(r"(?<=token=)[^&\s\"']+|(?<=:)[^:/@\s]+(?=@[\w.\[-])")
_SHORTEST = 8


def redacted(text: str) -> str:
    """The text without passwords in URLs, or the value of any variable that is named like a secret."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= _SHORTEST:
            text = text.replace(value.strip(), "[secret]")
    return _IN_URL.sub("[secret]", text) if "token=" in text or "://" in text else text


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))
