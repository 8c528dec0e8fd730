"""Renders a sales view as an engine's three arguments, and parses an engine's text into a move."""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from poc import DomainPack, IllegalMove, Prompt
from poc_sales.customer.prompt import instructions
from poc_sales.domains.definition import SALES, Definition
from poc_sales.domains.keywords import Keywords
from poc_sales.domains.sales import definition_of
from poc_sales.fact_sheet import Fact
from poc_sales.languages import language_name
from poc_sales.rules.state import copied_table
from poc_sales.rules.terms import Terms, business_rules
from poc_sales.rules.view import AGENT, MAX_MESSAGE_CHARS, Message, SalesView

_FACTS = "Fact sheet. These are true of the product and terms; claim nothing else:"
_HOW_TO_SELL = "Reply with your next message to the customer, and nothing else."
_HOW_TO_BUY = (
    "Reply with your next message. End it with [accept] if you agree now, or [decline] if you leave."
)
_TAG = re.compile(r"\[(accept|decline|continue)(?: (\d{1,13}(?:\.\d+)?))?\]\Z", re.IGNORECASE)


def render(view: SalesView, domain: str, pack: DomainPack | None, keywords: Sequence[Keywords]) -> Prompt:
    """The prompt for a view. `pack` is None if the domain is not installed, as in some replays."""
    meta: dict[str, Any] = copied_table(view.attributes)
    meta["id"], meta["company"], meta["_domain"] = view.opp_id, view.company, domain
    if view.anchors:
        meta["anchors"], meta["_anchors"] = copied_table(view.anchors), copied_table(view.anchors)
    if view.voice_profile:
        meta["voice_profile"] = copy.deepcopy(view.voice_profile)
    history = [{"role": line.role, "text": line.text} for line in view.dialog]
    definition = definition_of(pack)
    if view.terms is None:
        return Prompt(meta, history, f"{instructions(view, definition)}\n{_HOW_TO_BUY}")
    fields, rules = _terms_shown(view.terms)
    meta["_terms"] = fields.copy()
    if view.facts:
        meta["_facts"] = [{"text": fact.text, "about": fact.about} for fact in view.facts]
    if definition is not SALES:
        meta["_business"] = _business(definition, keywords)
    language = "" if view.language == "en" else f"Write in {language_name(view.language)}."
    parts = (
        *_wording(view, pack),
        _facts_shown(view.facts),
        rules,
        view.company_rules,
        language,
        _HOW_TO_SELL,
    )
    return Prompt(meta, history, "\n".join(filter(None, parts)))


def _wording(view: SalesView, pack: DomainPack | None) -> tuple[str, ...]:
    if pack is None:
        return ()
    business, anchors = pack.describe_tenant(view.company), view.anchors or {}
    if anchors and (view.currency, view.language) != ("$", "en"):
        anchors = anchors | {"currency": view.currency, "language": view.language}
    return (
        business and f"The business: {business}",
        pack.opp_type_note(str(view.attributes.get("opp_type") or "")),
        pack.render_anchor_section(anchors),
    )


def _business(domain: Definition, keywords: Sequence[Keywords]) -> dict[str, Any]:
    """What an engine needs of a `domain.toml`."""
    concerns = {
        name: {"role": role, "keywords": list(words), "answers": list(domain.held[name].answers)}
        for name, role, words, _ in keywords
    }
    win = domain.win
    phrases = {name: list(decision.phrases) for name, decision in win.decisions.items()}
    return {"concerns": concerns, "phrases": phrases, "deal": win.deal, "go": win.go}


def _facts_shown(facts: tuple[Fact, ...]) -> str:
    return "\n- ".join([_FACTS, *[fact.text for fact in facts]]) if facts else ""


def parse(view: SalesView, text: str) -> Message:
    text = text.strip()
    tag = None if view.seat == AGENT else _TAG.search(text)
    text = text[: tag.start()].rstrip() if tag else text
    require_short(text)
    require_words(text)
    if tag is None:
        return Message(text=text)
    return Message.model_validate({"text": text, "decision": tag[1].lower(), "price": tag[2]})


def say(move: Message) -> str:
    if move.decision == "continue":
        return move.text
    price = "" if move.price is None else f" {move.price:.2f}".removesuffix(".00")
    return f"{move.text} [{move.decision}{price}]"


def require_short(text: str) -> None:
    if len(text) > MAX_MESSAGE_CHARS:
        raise IllegalMove(f"The message has {len(text):,} characters. Keep it to {MAX_MESSAGE_CHARS:,}.")


def require_words(text: str) -> None:
    if not text.strip():
        raise IllegalMove("The message is empty. Write what you say next.")


@lru_cache(maxsize=1024)
def _terms_shown(terms: Terms) -> tuple[dict[str, Any], str]:
    return {name: getattr(terms, name) for name in terms.__slots__}, business_rules(terms)
