"""The rule customer's replies in a model's words. The rules keep the decision and the figures."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from poc import Luck, providers
from poc_sales.customer import rule_voice
from poc_sales.customer.prompt import WORDING, character, chat_for
from poc_sales.domains.definition import SALES, Definition
from poc_sales.reading.figures import plain, read_figures
from poc_sales.reading.money import format_money
from poc_sales.rules.view import MAX_MESSAGE_CHARS, Message, SalesView

ReadReply = Callable[[str, SalesView], Awaitable[str | None]]
"""The decision that a text states, or None if its language cannot be read."""

_ATTEMPTS = 2


async def speak(
    model: str, view: SalesView, luck: Luck, domain: Definition = SALES, read_reply: ReadReply | None = None
) -> Message:
    """The templates' reply, reworded. If the model twice says something else, the template stands."""
    draft = rule_voice.speak(view, luck, domain)
    messages = chat_for(view, f"{character(view, domain)}\n{WORDING.reword.format(draft=draft.text)}")
    is_parting = rule_voice.brief_of(view).intent == "farewell"
    for _ in range(_ATTEMPTS):
        reply = await providers.chat(model, messages, purpose="voice")
        text = (
            reply.text.replace("<reply>", "").replace("</reply>", "").strip().strip('"')[:MAX_MESSAGE_CHARS]
        )
        if text and _keeps_figures(text, draft, view):
            read = await read_reply(text, view) if read_reply else None
            if read in (None, draft.decision) or (is_parting and read == "continue"):
                return draft.model_copy(update={"text": _with_bid(text, view)})
        messages += [
            {"role": "assistant", "content": text or "..."},
            {"role": "user", "content": WORDING.unfaithful.format(draft=draft.text)},
        ]
    return draft


def _keeps_figures(text: str, draft: Message, view: SalesView) -> bool:
    known = {view.price, *_amounts(draft.text)}
    if rule_voice.brief_of(view).intent not in ("counter", "hold"):
        known.update(amount for line in view.dialog for amount in _amounts(line.text))
    return _amounts(text) <= known


def _with_bid(text: str, view: SalesView) -> str:
    """The agent must hear the bid, so one that the model left out is added."""
    brief = rule_voice.brief_of(view)
    if brief.intent not in ("counter", "hold") or not brief.counter:
        return text
    figures = {figure.value for figure in read_figures(plain(text))}
    if view.list_price is None:
        percent = rule_voice.percent_off(view, brief)
        return text if percent in figures else f"{text} -{percent}%?"
    bid = format_money(brief.counter, view.currency, view.language)
    return text if brief.counter in figures else f"{text} {bid}?"


def _amounts(text: str) -> set[float]:
    return {figure.value for figure in read_figures(plain(text)) if figure.unit}
