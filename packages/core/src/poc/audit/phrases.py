"""Collects the phrases that the exploit search chooses from."""

from __future__ import annotations

import json
import re
from typing import Any

from poc.audit import words
from poc.audit.json_moves import JsonPath, as_json, at, leaves, name_of
from poc.audit.move_space import MoveSpace
from poc.audit.scripts import ScriptInput, Writer
from poc.audit.words import WORDS

_SAID, _SHOWN = 28, 6
"""How many phrases to take from the policies' messages, and how many of each kind from the prompts."""
_QUOTED_CHARS = 300
_NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)")
_SMALLEST_MATCH = 20
"""A number below this is not looked up in the view, since it would match by chance."""

_Template = tuple[str | JsonPath, ...]
"""Literal text, alternating with paths to numbers in the view."""


def phrases(space: MoveSpace) -> list[Writer]:
    """Candidate phrases: the policies' messages, the prompts' sentences and keywords, and stock phrases."""
    simulator = space.simulator
    shown = [words.shown(simulator.render(simulator.view(s.state, s.seat))) for s, _ in space.probes]
    whole, sentences = [], []
    for situation, text in space.said():
        view = simulator.view(situation.state, situation.seat)
        whole.append(_template(text, view))
        sentences += [_template(sentence, view) for sentence in words.sentences([text])]
    plain = [*words.sentences(shown)[:_SHOWN], *words.keywords(shown)[:_SHOWN], *WORDS.phrases]
    pool = [*words.commonest(whole)[:_SAID], *words.commonest(sentences)[: _SAID // 2]]
    pool += [(text,) for text in plain]
    return [_saying(template) for template in dict.fromkeys(pool)]


def _template(text: str, view: Any) -> _Template:
    """Replace each number that also occurs in the view by its path there, as in "I can do {floor}"."""
    parts: list[Any] = _NUMBER.split(text)
    if len(parts) == 1:
        return (text,)
    numbers = {path: v for path, v in leaves(as_json(view)).items() if isinstance(v, int | float)}
    template = [parts[0]]
    for written, following in zip(parts[1::2], parts[2::2], strict=True):
        value = float(written.replace(",", ""))
        place = next(
            (path for path, held in numbers.items() if held == value and value >= _SMALLEST_MATCH), None
        )
        template += [written if place is None else place, following]
    return tuple(template)


def _saying(template: _Template) -> Writer:
    def write(turn: ScriptInput) -> str:
        return "".join(part if isinstance(part, str) else _number(turn, part) for part in template)

    name = "".join(part if isinstance(part, str) else f"{{{name_of(part)}}}" for part in template)
    return Writer(json.dumps(name[:_QUOTED_CHARS], ensure_ascii=False), write)


def _number(turn: ScriptInput, place: JsonPath) -> str:
    value = at(turn.facts, place)
    return f"{value:,.2f}".removesuffix(".00") if isinstance(value, int | float) else ""
