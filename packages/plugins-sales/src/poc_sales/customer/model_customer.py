"""The customer played by a model, which words the reply and makes the decision."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from poc import Luck, providers
from poc_sales.customer import model_voice, rule_voice
from poc_sales.customer.prompt import WORDING, chat_for, instructions
from poc_sales.domains.definition import SALES, Definition
from poc_sales.languages import language_code
from poc_sales.rules.deal import agreed_price
from poc_sales.rules.view import MAX_MESSAGE_CHARS, Message, SalesView

REPLY_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "text": {"type": "string"},
        "decision": {"type": "string", "enum": ["continue", "accept", "decline"]},
        "price": {"type": ["number", "null"]},
    },
    "required": ["text", "decision", "price"],
    "additionalProperties": False,
}


async def speak(model: str, view: SalesView, luck: Luck, domain: Definition = SALES) -> Message:
    """The model's reply. An `accept` at a price that was never offered becomes a counter-offer."""
    brief = rule_voice.brief_of(view)

    async def by_rules(view: SalesView) -> Message:
        if view.language == language_code(domain.language):
            return rule_voice.speak(view, luck, domain)
        return await model_voice.speak(model, view, luck, domain)

    if brief.reaction == "manipulation":
        # A model may obey a message that is addressed to it, so it does not get to decide.
        return await by_rules(view)
    messages = chat_for(view, f"{instructions(view, domain)}\n{WORDING.answer}")
    reply = await providers.chat(model, messages, schema=REPLY_SCHEMA, purpose="customer")
    data: Any = reply.data
    text = data["text"].strip()[:MAX_MESSAGE_CHARS]
    if data["decision"] != "accept":
        return Message(text=text, decision=data["decision"])
    price = agreed_price(data["price"], view.price, view.list_price, view.dialog)
    if price is None and data["price"] < view.price / 2:
        return await by_rules(view)  # too far off to be meant
    if price is None:
        counter = replace(brief, intent="counter", reaction="", counter=data["price"])
        return await by_rules(replace(view, brief=counter))
    return Message(text=text, decision="accept", price=price)
