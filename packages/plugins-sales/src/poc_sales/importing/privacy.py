"""Masks emails, phone numbers and card digits, and finds the personal data that is left."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from poc.files import Content

EMAIL, PHONE, CARD = "[EMAIL]", "[PHONE]", "[CARD]"
_DIGIT = re.compile(r"\d")
_NOT_A_DIGIT = re.compile(r"\D")
_CARD_DIGITS = range(13, 20)
_SHORTEST_PHONE = 7
_UNMISTAKABLE = 9  # digits; a shorter number is a phone's only if it is shaped or introduced like one
_REACH = 40  # characters around a number that can say what it is


class _Patterns(Content):
    email: re.Pattern[str]
    card: re.Pattern[str]
    card_parts: list[re.Pattern[str]]
    asks_for_digits: re.Pattern[str]
    short_number: re.Pattern[str]
    long_number: re.Pattern[str]
    local_phone: re.Pattern[str]
    phone_before: re.Pattern[str]
    other_before: re.Pattern[str]
    other_after: re.Pattern[str]
    not_a_phone: re.Pattern[str]
    unmasked: dict[str, re.Pattern[str]]


_PATTERNS = _Patterns.beside(__file__)


def masked(text: str, found: Counter[str] | None = None, *, digits_asked: bool = False) -> str:
    """Replace emails, phone numbers and card digits with labels, counting them in `found`.

    Pass `digits_asked` if the text answers a request for card digits, so that short numbers are masked too.
    """
    found = Counter() if found is None else found

    def mask(label: str) -> str:
        found[label] += 1
        return label

    def mask_digits(match: re.Match[str]) -> str:
        return match[0][: match.start("digits") - match.start()] + mask(CARD)

    lowered = text.lower()
    if "@" in text or "at]" in lowered or "at)" in lowered:
        text = _PATTERNS.email.sub(lambda _: mask(EMAIL), text)
    if not _DIGIT.search(text):
        return text
    text = _PATTERNS.card.sub(lambda match: mask(CARD) if _is_card(match) else match[0], text)
    text = _PATTERNS.long_number.sub(lambda match: mask(PHONE) if _is_phone(match) else match[0], text)
    for pattern in _PATTERNS.card_parts:
        text = pattern.sub(mask_digits, text)
    if digits_asked or CARD in text:
        text = _PATTERNS.short_number.sub(mask_digits, text)
    return text


def masked_chat(lines: Iterable[tuple[bool, str]], found: Counter[str] | None = None) -> Iterator[str]:
    """Mask each `(is_agent, text)`. After a request for card digits, short numbers are masked too."""
    asked, was_agent = False, False
    for is_agent, text in lines:
        if is_agent:
            asked = (asked and was_agent) or bool(_PATTERNS.asks_for_digits.search(text))
        was_agent = is_agent
        yield masked(text, found, digits_asked=asked and not is_agent)


def is_personal_id(name: str) -> bool:
    """Whether a conversation goes by an email or a phone number. Digits within a longer id are neither."""
    hidden = masked(name)
    return EMAIL in hidden or hidden.rpartition(":")[2] == PHONE


def unmasked_kinds(messages: Sequence[str]) -> list[str]:
    """The kinds of personal data in the messages that `masked` leaves, such as `street addresses`."""
    text = "\n".join(messages)  # One message may ask for what the next one gives.
    return [kind for kind, pattern in _PATTERNS.unmasked.items() if pattern.search(text)]


def _is_card(match: re.Match[str]) -> bool:
    """Whether it has a card number's length. The checksum is ignored: a mistyped number is private too."""
    return len(_NOT_A_DIGIT.sub("", match[0])) in _CARD_DIGITS


def _is_phone(match: re.Match[str]) -> bool:
    number, text = match[0], match.string
    before, after = (
        text[max(0, match.start() - _REACH) : match.start()],
        text[match.end() : match.end() + _REACH],
    )
    digits = len(_NOT_A_DIGIT.sub("", number))
    if digits < _SHORTEST_PHONE or _PATTERNS.not_a_phone.fullmatch(number):
        return False
    if number.startswith("+"):
        return True
    if _PATTERNS.other_before.search(before) or _PATTERNS.other_after.match(after):
        return False
    return bool(digits >= _UNMISTAKABLE or _PATTERNS.phone_before.search(before) or _is_local(number))


def _is_local(number: str) -> bool:
    """555-0142 is a phone number, and 900-1000 a range."""
    return bool(_PATTERNS.local_phone.fullmatch(number)) and not re.fullmatch(r"\d\d0\D[1-9]\d\d0", number)
