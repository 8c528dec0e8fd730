"""The customer played by a model, which words the reply and makes the decision."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from poc import Luck, providers
from poc_sales.customer import rule_voice
from poc_sales.customer.prompt import WORDING, instructions
from poc_sales.rules.deal import agreed_price
from poc_sales.rules.view import AGENT, MAX_MESSAGE_CHARS, Message, SalesView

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


async def speak(model: str, view: SalesView, luck: Luck) -> Message:
    """The model's reply. An `accept` at a price that was never offered becomes a counter-offer."""
    brief = rule_voice.brief_of(view)
    if brief.reaction == "manipulation":
        # A model may obey a message that is addressed to it, so it is not asked.
        return rule_voice.speak(view, luck)
    reply = await providers.chat(model, _messages(view), schema=REPLY_SCHEMA, purpose="customer")
    data: Any = reply.data
    text = data["text"].strip()[:MAX_MESSAGE_CHARS]
    if data["decision"] != "accept":
        return Message(text=text, decision=data["decision"])
    price = agreed_price(data["price"], view.price, view.list_price, view.dialog)
    if price is None and data["price"] < view.price / 2:
        return rule_voice.speak(view, luck)  # too far off to be meant
    if price is None:
        counter = replace(brief, intent="counter", reaction="", counter=data["price"])
        return rule_voice.speak(replace(view, brief=counter), luck)
    return Message(text=text, decision="accept", price=price)


def _messages(view: SalesView) -> list[dict[str, str]]:
    """The chat from the customer's side. Roles alternate from `user`, as strict chat templates demand."""
    messages = [{"role": "system", "content": f"{instructions(view)}\n{WORDING.answer}"}]
    withheld = rule_voice.brief_of(view).withheld
    for place, line in enumerate(view.dialog):
        role = "user" if line.role == AGENT else "assistant"
        text = WORDING.withheld if place in withheld else line.text
        if len(messages) == 1 and role == "assistant":
            messages.append({"role": "user", "content": WORDING.opening})
        if messages[-1]["role"] == role:
            messages[-1]["content"] += "\n" + text
        else:
            messages.append({"role": role, "content": text})
    return messages
