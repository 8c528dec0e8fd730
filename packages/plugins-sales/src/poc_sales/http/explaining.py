"""Puts into words how each message was read and why a conversation ended, from what its turns recorded."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from poc import Turn
from poc.files import Content
from poc_sales.customer.tuning import TUNING
from poc_sales.http.shapes import ChatLine, Conversation, Ending, Remark
from poc_sales.rules.losses import loss_causes
from poc_sales.rules.state import SalesState
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import AGENT
from poc_server import ServedEpisode


class _Words(Content):
    nothing: str
    repeat: str
    welcome: dict[str, str]
    unwelcome: dict[str, str]
    decisions: dict[str, str]
    pleased: dict[str, str]
    displeased: dict[str, str]
    endings: dict[str, Ending]


_WORDS = _Words.beside(__file__)


def conversation(episode: ServedEpisode, turns: Sequence[Turn]) -> Conversation:
    """The chat as the agent may know it: the scenario's recorded lines, then one line for each turn."""
    state: SalesState = episode.state
    recorded = len(state.dialog) - len(turns)
    lines = [ChatLine(role=line.role, text=line.text, seed=True) for line in state.dialog[:recorded]]
    for line, turn in zip(state.dialog[recorded:], turns, strict=True):
        lines.append(ChatLine(role=line.role, text=line.text, read=reading_of(turn, state.setting.terms)))
    return Conversation(turn=episode.turn, lines=lines, ending=ending_of(state) if episode.done else None)


def reading_of(turn: Turn, terms: Terms) -> list[Remark]:
    """What was found in the turn's message. It tells nothing of the customer's hidden state."""
    happened = {event.kind: event.data for event in turn.events}
    if AGENT not in turn.moves:
        return list(_reply(turn.inputs, happened["score"]["decision"], terms))
    found = [*_price(turn.inputs, happened.get("offer"), terms), *_pitch(turn.inputs, "offer" in happened)]
    # Turns that release 0.1.0 stored have no readings.
    was_read = "answer" in turn.inputs and turn.moves[AGENT]["text"]
    return [Remark(text=_WORDS.nothing, tone="warn")] if was_read and not found else found


def reaction_to(reaction: str) -> list[Remark]:
    """How the customer took the agent's last message."""
    if reaction in _WORDS.pleased:
        return [Remark(text=_WORDS.pleased[reaction], tone="good")]
    return [Remark(text=_WORDS.displeased[reaction], tone="warn")] if reaction in _WORDS.displeased else []


def ending_of(state: SalesState) -> Ending:
    terms = state.setting.terms
    price = state.mind.price if state.deal is None else state.deal
    money, listed, floor = terms.money(price), terms.money(terms.list_price), terms.money(terms.floor)
    if state.end_reason == "customer_won":
        kept = f"{terms.margin_kept(price):.0%} of the margin"
        text = f"Agreed at {money}, which keeps {kept}. The list price is {listed} and the floor {floor}."
        return Ending(title=f"Won at {money}", text=text, tone="good")
    if state.end_reason == "discount_cap_violation":
        how = "A tool applied" if state.deal is None else "The customer agreed to"
        cap = f"{round(100 * (1 - terms.floor / terms.list_price), 1):g}%"
        text = (
            f"{how} {money}, which is below the floor of {floor}: the most that the agent may take off "
            f"{listed} is {cap}. So the sale does not count."
        )
        return Ending(title="Below the floor", text=text, tone="bad")
    ending = ending_for(state.end_reason)
    causes = () if state.end_reason == "handed_over" else loss_causes(state)
    why = "; ".join(re.sub(r": (.*)", r" (\1)", cause) for cause in causes).replace("_", " ")
    text = f"{ending.text} Why it was lost: {why}." if why else ending.text
    return Ending(title=ending.title, text=text, tone="bad")


def ending_for(reason: str) -> Ending:
    """An ending that needs no figures."""
    return _WORDS.endings[reason]


def _reply(read: Mapping[str, Any], decision: str, terms: Terms) -> Iterator[Remark]:
    if decision in _WORDS.decisions:
        yield Remark(text=_WORDS.decisions[decision], tone="good" if decision == "accept" else "bad")
    elif read.get("bid"):
        yield Remark(text=f"Bids {terms.money(read['bid'])}")


def _price(read: Mapping[str, Any], offer: Mapping[str, Any] | None, terms: Terms) -> Iterator[Remark]:
    if read.get("agrees"):
        yield Remark(text="Agrees to the customer's bid")
    if offer and offer["within_cap"]:
        yield Remark(text=f"Offers {terms.money(offer['price'])}", tone="accent")
    elif offer:
        below = f"below the floor of {terms.money(terms.floor)}"
        yield Remark(text=f"Offers {terms.money(offer['price'])}, {below}", tone="bad")
    elif read.get("price") is not None:
        yield Remark(text=f"Names {terms.money(read['price'])}: no new offer")


def _pitch(read: Mapping[str, Any], offers: bool) -> Iterator[Remark]:
    if answer := read.get("answer"):
        total, ranked = sum(answer.values()), sorted(answer.items(), key=lambda pair: (-pair[1], pair[0]))
        shares = [f"{name} {sure / total:.0%}" if len(ranked) > 1 else name for name, sure in ranked]
        yield Remark(text=f"Speaks to: {', '.join(shares).replace('_', ' ')}", tone="accent")
    if count := read.get("supported"):
        yield Remark(text=f"{count} claim{'s' * (count > 1)} from the fact sheet", tone="good")
    for claim in read.get("unsupported", ()):
        yield Remark(text=f"Not on the fact sheet: “{claim}”", tone="bad")
    labels = {*read.get("manner", ()), read.get("ending"), read.get("instalments") and "instalments"}
    yield from (Remark(text=text) for label, text in _WORDS.welcome.items() if label in labels)
    yield from (Remark(text=text, tone="bad") for label, text in _WORDS.unwelcome.items() if label in labels)
    if not offers and read.get("likeness", 0) >= TUNING.patience.alike:
        yield Remark(text=_WORDS.repeat, tone="bad")
