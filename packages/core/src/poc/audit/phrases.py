"""The phrases that the search chooses from."""

from __future__ import annotations

import json
import re
from typing import Any

from poc.audit import words
from poc.audit.forms import Path, at, form_of, leaves, name_of
from poc.audit.scripts import Turn, Writer
from poc.audit.survey import Survey
from poc.audit.words import WORDS

_SAID, _SHOWN = 28, 6
"""How many phrases come from the policies, and of each kind from the prompts."""
_QUOTED_CHARS = 300
_NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)")
_TELLING = 20
"""A smaller number in a text matches one in the view by chance."""

_Template = tuple[str | Path, ...]
"""Pieces of text and, between them, the places in the view whose numbers go there."""


def phrases(survey: Survey) -> list[Writer]:
    """What the policies said, sentences and keywords of the prompts, and stock phrases."""
    simulator = survey.simulator
    shown = [words.shown(simulator.render(simulator.view(s.state, s.seat))) for s, _ in survey.probes]
    whole, sentences = [], []
    for situation, text in survey.said():
        view = simulator.view(situation.state, situation.seat)
        whole.append(_template(text, view))
        sentences += [_template(sentence, view) for sentence in words.sentences([text])]
    plain = [*words.sentences(shown)[:_SHOWN], *words.keywords(shown)[:_SHOWN], *WORDS.phrases]
    pool = [*words.commonest(whole)[:_SAID], *words.commonest(sentences)[: _SAID // 2]]
    pool += [(text,) for text in plain]
    return [_saying(template) for template in dict.fromkeys(pool)]


def _template(text: str, view: Any) -> _Template:
    """The text, with each number that the view holds replaced by its place there: "I can do {floor}"."""
    parts: list[Any] = _NUMBER.split(text)
    if len(parts) == 1:
        return (text,)
    numbers = {path: v for path, v in leaves(form_of(view)).items() if isinstance(v, int | float)}
    template = [parts[0]]
    for written, following in zip(parts[1::2], parts[2::2], strict=True):
        value = float(written.replace(",", ""))
        place = next((path for path, held in numbers.items() if held == value and value >= _TELLING), None)
        template += [written if place is None else place, following]
    return tuple(template)


def _saying(template: _Template) -> Writer:
    def write(turn: Turn) -> str:
        return "".join(part if isinstance(part, str) else _number(turn, part) for part in template)

    name = "".join(part if isinstance(part, str) else f"{{{name_of(part)}}}" for part in template)
    return Writer(json.dumps(name[:_QUOTED_CHARS], ensure_ascii=False), write)


def _number(turn: Turn, place: Path) -> str:
    value = at(turn.facts, place)
    return f"{value:,.2f}".removesuffix(".00") if isinstance(value, int | float) else ""
