"""Masks emails, phone numbers, IBANs and card digits, and finds the personal data that is left."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from poc.files import Content
from poc_sales.reading.cues import FUNCTION_WORDS
from poc_sales.reading.screened import Screened, ScreenedField, any_of

EMAIL, PHONE, CARD, IBAN = "[EMAIL]", "[PHONE]", "[CARD]", "[IBAN]"
_SEVEN_DIGITS = Screened(r"(?:\d\D?\D?\D?){6}\d")
_IBAN_LENGTHS, _IBAN_DIGITS = range(15, 35), 10
_NOT_A_DIGIT = re.compile(r"\D")
_CARD_DIGITS = range(13, 20)
_SHORTEST_PHONE = 7
_UNMISTAKABLE = 9  # digits; a shorter number is a phone's only if it is shaped or introduced like one
_REACH = 40  # characters around a number or a name that can say what it is


class _Patterns(Content):
    email: re.Pattern[str]
    iban: ScreenedField
    regrouped_iban: re.Pattern[str]
    card: re.Pattern[str]
    card_parts: list[ScreenedField]
    asks_for_digits: ScreenedField
    short_number: re.Pattern[str]
    long_number: re.Pattern[str]
    local_phone: re.Pattern[str]
    phone_before: re.Pattern[str]
    other_before: re.Pattern[str]
    other_after: re.Pattern[str]
    not_a_phone: re.Pattern[str]
    names: list[ScreenedField]
    names_in_any_case: list[ScreenedField]
    foreign_name: ScreenedField
    place_before: re.Pattern[str]
    not_a_name: re.Pattern[str]
    unmasked: dict[str, ScreenedField]


_PATTERNS = _Patterns.beside(__file__)
_MARKS = Screened(r"@|(?i:at)[\])]|\[CARD\]")
_may_need_a_mask = any_of([_MARKS, _SEVEN_DIGITS, _PATTERNS.iban, *_PATTERNS.card_parts])
_may_hold_a_name = any_of([*_PATTERNS.names, *_PATTERNS.names_in_any_case, _PATTERNS.foreign_name])
_may_hold_other_data = any_of(_PATTERNS.unmasked.values())


def masked(text: str, found: Counter[str] | None = None, *, digits_asked: bool = False) -> str:
    """Replace emails, phone numbers, IBANs and card digits with labels, counting them in `found`.

    Pass `digits_asked` if the text answers a request for card digits, so that short numbers are masked too.
    """
    if not (digits_asked or _may_need_a_mask(text)):
        return text
    return _masked(text, Counter() if found is None else found, digits_asked)


def _masked(text: str, found: Counter[str], digits_asked: bool) -> str:
    def mask(label: str) -> str:
        found[label] += 1
        return label

    def mask_digits(match: re.Match[str]) -> str:
        return match[0][: match.start("digits") - match.start()] + mask(CARD)

    def mask_iban(match: re.Match[str]) -> str:
        end = _iban_end(match[0], may_be_mistyped=match.re is not _PATTERNS.regrouped_iban)
        return mask(IBAN) + match[0][end:] if end else match[0]

    lowered = text.lower()
    if "@" in text or "at]" in lowered or "at)" in lowered:
        text = _PATTERNS.email.sub(lambda _: mask(EMAIL), text)
    text = _PATTERNS.iban.sub(mask_iban, text)
    if _SEVEN_DIGITS.may_match(text):
        text = _PATTERNS.regrouped_iban.sub(mask_iban, text)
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


def unmasked_kinds(messages: Sequence[str], *, is_english: bool = True) -> list[str]:
    """The kinds of personal data in the messages that `masked` leaves, such as `street addresses`."""
    # One message may ask for what the next one gives.
    text = unicodedata.normalize("NFC", "\n".join(messages)).replace("’", "'")
    others = _PATTERNS.unmasked if _may_hold_other_data(text) else {}
    kinds = [kind for kind, pattern in others.items() if pattern.search(text)]
    return ["names", *kinds] if _may_hold_a_name(text) and _holds_a_name(text, is_english) else kinds


def _holds_a_name(text: str, is_english: bool) -> bool:
    def found(*patterns: Screened) -> list[re.Match[str]]:
        return [match for one in patterns if one.may_match(text) for match in one.pattern.finditer(text)]

    foreign = [match for match in found(_PATTERNS.foreign_name) if is_english and not _is_place(match)]
    names = [match["name"] for match in found(*_PATTERNS.names) + foreign if _is_capitalised(match["name"])]
    for match in found(*_PATTERNS.names_in_any_case):
        if FUNCTION_WORDS.isdisjoint(match["name"].lower().split()):
            names.append(match["name"])
    return any(not any(map(_PATTERNS.not_a_name.fullmatch, name.split())) for name in names)


def _is_capitalised(words: str) -> bool:
    """Whether each word is a capital and then small letters, or in a script that has no capitals."""
    return not any(word[0].islower() or word.isupper() for word in words.split())


def _is_place(match: re.Match[str]) -> bool:
    before, after = _around(match)
    return bool(_PATTERNS.place_before.search(before)) and not after.startswith("'s")


def _around(match: re.Match[str]) -> tuple[str, str]:
    """The text just before a match, and just after it."""
    start, end = match.span()
    return match.string[max(0, start - _REACH) : start], match.string[end : end + _REACH]


def _iban_end(candidate: str, *, may_be_mistyped: bool) -> int | None:
    """Where the IBAN ends, since the words after one look like more of it. A mistyped one is private too."""
    ends = [group.end() for group in re.finditer(r"[^\W_]+", candidate)]
    spellings = {end: re.sub(r"\W", "", candidate[:end]) for end in reversed(ends)}
    spellings = {end: iban for end, iban in spellings.items() if len(iban) in _IBAN_LENGTHS}
    for end, iban in spellings.items():
        if int("".join(str(int(sign, 36)) for sign in iban[4:] + iban[:4])) % 97 == 1:
            return end
    if not may_be_mistyped:
        return None
    for end, iban in spellings.items():
        if iban.isupper() and iban[-1].isdigit() and sum(map(str.isdigit, iban)) >= _IBAN_DIGITS:
            return end
    return None


def _is_card(match: re.Match[str]) -> bool:
    """Whether it has a card number's length. The checksum is ignored: a mistyped number is private too."""
    return len(_NOT_A_DIGIT.sub("", match[0])) in _CARD_DIGITS


def _is_phone(match: re.Match[str]) -> bool:
    number, (before, after) = match[0], _around(match)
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
