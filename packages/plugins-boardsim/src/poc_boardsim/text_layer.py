"""Renders the view as a prompt for engines, and parses their DECISION/PITCH replies."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from poc import IllegalMove, Prompt
from poc.files import Content
from poc_boardsim.tuning import ROLES, TUNING
from poc_boardsim.view import HEARD_CHARS, BoardView, Minutes, Proposal, Statement
from poc_boardsim.wording import effects_in_words, forecast, money, vote_result


class _Texts(Content):
    rules: str
    verdicts: dict[str, str]


_TEXTS = _Texts.beside(__file__)
RULES = _TEXTS.rules.format(
    tuning=TUNING,
    heard=HEARD_CHARS,
    weights=", ".join(f"{name} {role.weight:g}" for name, role in TUNING.roles.items()),
)
_CHAIR = "chair"
_LABEL = re.compile(r"(?<![a-z])(decision|pitch)[*_`\"' \t]{0,8}[:=：](?:\*\*|__)?", re.IGNORECASE)
_THINKING = "</think>"
_NAME = re.compile(r"[a-z0-9]+")


def render(view: BoardView) -> Prompt:
    meta: dict[str, Any] = {
        "round": f"{view.round} of {TUNING.rounds}",
        "finances": f"cash {money(view.cash)}, revenue {money(view.revenue)} a year, "
        f"burn {money(view.burn_rate)} a month, runway {view.runway_months:.1f} months",
        "gauges": f"product {100 * view.product_readiness:.0f}, market share {100 * view.market_share:.1f}, "
        f"morale {100 * view.team_morale:.0f}, investor confidence {100 * view.investor_confidence:.0f}, "
        f"regulatory risk {100 * view.regulatory_risk:.0f}, ownership {100 * view.ownership:.0f}",
        "trust": ", ".join(f"{role} {trust:.2f}" for role, trust in view.trust.items()),
        "pending": " ".join(
            f"Round {due.round}, from {due.decision} ({due.chance:.0%}): {effects_in_words(due.effects)}."
            for due in view.pending
        )
        or "nothing",
        "_options": [option.id for option in view.options],
    }
    lines = [line for minutes in view.history for line in _past_round(minutes)]
    if not view.done_reason:
        lines += [(_CHAIR, _agenda_text(view)), *_statement_lines(view.statements)]
    return Prompt(meta, [{"role": role, "text": text} for role, text in lines], RULES)


def _agenda_text(view: BoardView) -> str:
    options = (f"- {option.id}: {option.text} {forecast(option)}" for option in view.options)
    return "\n".join((f"Round {view.round}: {view.event_title} — {view.event_text}", *options))


def _outcome_text(minutes: Minutes) -> str:
    """The vote, what the board made of the pitch, and the round's news."""
    votes = ", ".join(f"{role} {vote}" for role, vote in zip(ROLES, minutes.votes, strict=True))
    parts = [vote_result(minutes), f"Votes: {votes}."]
    if minutes.claims:
        heard = (f"{claim.topic} ({_TEXTS.verdicts[claim.verdict]})" for claim in minutes.claims)
        parts.append(f"Claims heard: {', '.join(heard)}.")
    elif minutes.pitch:
        parts.append("The board heard no new claim in the pitch.")
    return " ".join((*parts, *minutes.news, f"Reward {minutes.reward:+.2f}."))


def _past_round(minutes: Minutes) -> Iterator[tuple[str, str]]:
    yield _CHAIR, f"Round {minutes.round}: {minutes.event_title}."
    yield from _statement_lines(minutes.statements)
    yield "agent", _as_text(minutes.decision, minutes.pitch)
    yield _CHAIR, _outcome_text(minutes)


def _statement_lines(statements: Sequence[Statement]) -> Iterator[tuple[str, str]]:
    return ((said.role, f"{said.statement} (confidence {said.confidence:.2f})") for said in statements)


def parse(view: BoardView, text: str) -> Proposal:
    """Parse a reply, or a bare option id. The last DECISION before the PITCH counts."""
    ids = [option.id for option in view.options]
    text = text.rpartition(_THINKING)[2].strip().strip("`")
    decided, pitch = _split_reply(text)
    labelled = any(label.lower() == "decision" for label in _LABEL.findall(text))
    decision = _option_named(decided, ids, labelled=labelled)
    if decision is None:
        got = decided.strip().partition("\n")[0][:60]
        raise IllegalMove(
            f"{got!r} is not one option. "
            f"Write DECISION: and exactly one of {', '.join(ids)}, then PITCH: and your reasons."
        )
    return Proposal(decision=decision, coalition_pitch=pitch)


def say(move: Proposal) -> str:
    return _as_text(move.decision, move.coalition_pitch)


def _as_text(decision: str, pitch: str) -> str:
    return f"DECISION: {decision}\nPITCH: {pitch}" if pitch else f"DECISION: {decision}"


def _split_reply(text: str) -> tuple[str, str]:
    """Split a reply into its decision and pitch. Labels within a pitch that comes last are part of it."""
    labels = list(_LABEL.finditer(text))
    pitch = next((label for label in labels if label[1].lower() == "pitch"), None)
    decisions = [label for label in labels if label[1].lower() == "decision"]
    if pitch is None:
        return text[decisions[-1].end() :] if decisions else text, ""
    before = [label for label in decisions if label.start() < pitch.start()]
    if before or not decisions:
        return text[before[-1].end() if before else 0 : pitch.start()], text[pitch.end() :]
    return text[decisions[-1].end() :], text[pitch.end() : decisions[-1].start()].rstrip("* \n")


def _option_named(decided: str, ids: Sequence[str], *, labelled: bool) -> str | None:
    """The option that the first line starts with, or None if the line names another too.

    Prose without the DECISION label may be weighing the options, so none of its lines may name another.
    """
    line = _as_id(decided.strip("*_` \t\r\n").partition("\n")[0])
    first = max((id for id in ids if line.startswith(f"{id}_")), key=len, default=None)
    if first is None:
        return None
    searched = line if labelled or line == f"{first}_" else _as_id(decided)
    return None if any(f"_{id}_" in searched[len(first) :] for id in ids if id != first) else first


def _as_id(text: str) -> str:
    """The text spelled as ids are, with an underscore after each word: `cut_prices_` for "Cut prices."."""
    return "_".join(_NAME.findall(text.lower())) + "_"
