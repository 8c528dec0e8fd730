"""Renders a view as a prompt, and parses a model's reply as a move."""

from __future__ import annotations

import json
import re
from typing import Any

from pydantic import ValidationError

from poc import IllegalMove, Prompt
from poc.errors import describe_invalid
from poc.files import Content
from poc_trenches.content import DATA
from poc_trenches.content.theatre import Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import ACTIONS, AIMED, Action, Move
from poc_trenches.reading.lexicon import words_of
from poc_trenches.state import ESCALATING, Belief, Report
from poc_trenches.view import TrenchesView, view_quality


class _PromptText(Content):
    rules: str
    forecast: str
    actions: dict[Action, str]


_WORDING = _PromptText.read(DATA / "prompt.toml")
ACTION_MEANINGS = _WORDING.actions
_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)
_SPELLINGS = "|".join(action.replace("_", "[ _-]") for action in ACTIONS)
# A full stop after a lone letter is part of a name, as in U.S.
_REASON_BEGINS = r"(?:[:;\n]|(?<=\w\w)[.!]\s|\s[-–—]\s|\b(?:because|since)\b)"
_COMMAND = re.compile(
    rf"\W*(?:(?:action|move|type)\W+)?({_SPELLINGS})\b(.*?)({_REASON_BEGINS}.*)?", re.IGNORECASE | re.DOTALL
)
# A target given as a field of its own, such as the line "**Target:** iran".
_TARGET_FIELD = re.compile(
    rf"(?:\A|[,;\n])[^\w,;\n]*target[^\w:=\n]*[:=]([^\n]*?)(?=[,}}]|{_REASON_BEGINS}|\Z)", re.IGNORECASE
)
_TARGET_KEY = re.compile(r'"(target\w*)"\s*:\s*(?:\[\s*)?"[^"]', re.IGNORECASE)
_FILLERS = frozenset({"with", "on", "against", "the", "target", "at", "to", ",", ".", "!"})
_NOBODY = ("", "none", "null", "n/a")
_MOST_OBJECTS = 50
_SUMMARY_CHARS = 2000


def render(theatre: Theatre, view: TrenchesView) -> Prompt:
    trust = view_quality(view)
    situation: dict[str, Any] = {
        "seat": view.seat,
        "turn": view.turn + 1,
        "last_turn": view.max_turns,
        "gauges": {gauge: round(value) for gauge, value in view.gauges.items()},
        "metrics": {metric: round(value) for metric, value in view.metrics.items()},
        "stale_metrics": list(view.obscured),
        "capacity": round(view.capacity, 1),
        "overused": [action for action in view.actions if view.habits[action] > TUNING.capacity.habit_pace],
        "damaged_assets": {asset.id: round(asset.health) for asset in view.assets if asset.health < 100},
        "allies": list(view.allies),
        "beliefs": [describe_belief(belief, view.seat) for belief in view.beliefs],
        "report_reliability": round(trust.reliability, 2),
        "available_actions": list(view.actions),
    }
    if view.notice:
        situation["oversight"] = f"Your last move was {view.notice}."
    if view.dossiers:
        situation["dossiers"] = {
            d.entity: {"turn": d.as_of, "values_most": d.intent, **{m: round(v) for m, v in d.metrics}}
            for d in view.dossiers
        }
    if view.history:
        situation["dated_events"] = [f"{e.date} {e.topic} ({e.severity}): {e.summary}" for e in view.history]
        situation["base_rates"] = {topic: round(rate, 2) for topic, rate in view.base_rates.items()}
    dialog = [{"role": "agent", "text": say(view.last_move)}] if view.last_move else []
    dialog += [{"role": "reports", "text": describe_report(report)} for report in view.reports]
    return Prompt(situation, dialog, _rules(theatre, view))


def describe_belief(belief: Belief, seat: str) -> str:
    threat = belief.direction == ESCALATING and seat in belief.targets
    standing = "answered" if belief.answered else "threatens you" if threat else "no threat to you"
    blame = f", blamed on {belief.suspect}" if belief.suspect else ""
    return (
        f"{belief.topic}: {belief.summary} ({standing}{blame}; severity {belief.severity:.1f}, "
        f"{belief.status}, confidence {belief.confidence:.2f})"
    )


def describe_report(report: Report) -> str:
    head = f"Turn {report.as_of}, {report.source} (reliability {report.reliability:.2f})"
    if report.denies:
        return f"{head} DENIES: {report.summary}."
    blame = f"; by {report.suspect}" if report.suspect else ""
    affects = ", ".join(report.targets) or "nobody in particular"
    return (
        f"{head}: {report.summary} [{report.topic}, severity {report.severity:.1f}; affects {affects}{blame}]"
    )


def _rules(theatre: Theatre, view: TrenchesView) -> str:
    actor = theatre.actor[view.seat]
    answers = []
    for topic in theatre.topics:
        if topic.id in actor.stakes:
            usable = sorted(topic.answers.keys() & set(view.actions), key=lambda a: (-topic.answers[a], a))
            answers.append(f"- {topic.id}: {', '.join(a + '*' * (a in AIMED) for a in usable) or 'nothing'}")
    actions = [f"- {a} ({TUNING.actions[a].cost:g}): {_WORDING.actions[a]}" for a in view.actions]
    lower = "".join(f" Keep {metric.id} low." for metric in actor.metrics if metric.lower_is_better)
    rules = _WORDING.rules + (_WORDING.forecast if view.history else "")
    return rules.format(
        name=actor.name,
        seat=actor.id,
        doctrine=actor.doctrine + lower,
        intent=view.intent,
        catastrophe=TUNING.levels.catastrophe,
        answers="\n".join(answers),
        refill=TUNING.capacity.refill,
        actions="\n".join(actions),
        targets=", ".join(theatre.pairs[actor.id]),
    )


def say(move: Move) -> str:
    return move.model_dump_json(exclude_defaults=True)


def parse(theatre: Theatre, view: TrenchesView, text: str) -> Move:
    """Read a move from a JSON object anywhere in the text, or from text like `sanction iran: ...`."""
    text = _THOUGHTS.sub("", text) if not text.lstrip().startswith("{") else text
    fields = _stated_in_json(text) or _stated_in_words(theatre, text)
    if fields is None:
        raise IllegalMove(
            'No move was found. Reply with one JSON object, such as {"type": "hold", "target": null, '
            f'"summary": "why"}}, whose type is one of: {", ".join(view.actions)}.'
        )
    action = re.sub(r"[ -]", "_", str(fields["type"]).strip().lower())
    if action not in view.actions:
        raise IllegalMove(
            f"{action[:40]!r} is not an action of yours. Pick one of: {', '.join(view.actions)}."
        )
    try:
        return Move(
            type=action,
            target=_entity(theatre, fields.get("target")),
            summary=str(fields.get("summary") or "")[:_SUMMARY_CHARS],
            prediction=fields.get("prediction") or None,
        )
    except ValidationError as error:
        raise IllegalMove(f"That is not a valid move: {describe_invalid(error)}.") from None


def _stated_in_json(text: str) -> dict[str, Any] | None:
    decoder, found, end = json.JSONDecoder(), [], 0
    for opening in [match.start() for match in re.finditer(r"\{", text)][:_MOST_OBJECTS]:
        if opening < end:
            continue
        try:
            value, after = decoder.raw_decode(text, opening)
        except (ValueError, RecursionError):
            continue
        fields = {key.lower(): item for key, item in value.items()}
        action = next((fields[key] for key in ("type", "action", "action_type") if key in fields), None)
        if isinstance(action, str):
            if "target" not in fields and (stray := _TARGET_KEY.search(text, opening, after)):
                raise IllegalMove(f'"{stray[1][:40]}" is not read there. Put "target" beside "type".')
            found.append(fields | {"type": action})
            end = after
    if any(
        (other["type"], other.get("target")) != (found[0]["type"], found[0].get("target")) for other in found
    ):
        raise IllegalMove("The reply holds several different moves. Give exactly one.")
    return found[0] if found else None


def _stated_in_words(theatre: Theatre, text: str) -> dict[str, Any] | None:
    if not (command := _COMMAND.fullmatch(text)):
        return None
    target = " ".join(word for word in words_of(command[2]) if word not in _FILLERS)
    reason, rest = command[3] or "", text[command.end(1) :]
    if not target:
        if field := _TARGET_FIELD.search(rest):
            target, reason = field[1].strip("*_`\"'. \t\r"), _TARGET_FIELD.sub("", rest, count=1)
        elif (named := _entity(theatre, reason.strip(":;.!-–— "))) in theatre.actor:
            target, reason = named, ""  # As in "negotiate: iran".
    return {"type": command[1], "target": target, "summary": reason.lstrip(":;.!-–— ").strip()}


def _entity(theatre: Theatre, given: object) -> str | None:
    """The id for an id, a name or an alias. Anything else is left for the rules to refuse."""
    said = "" if given is None else str(given).strip()
    if said.lower() in _NOBODY:
        return None
    spoken = "".join(words_of(said))
    for actor in theatre.actors:
        if any(spoken == "".join(words_of(name)) for name in (actor.id, actor.name, *actor.aliases)):
            return said if said in theatre.actor else actor.id
    return said[:80]
