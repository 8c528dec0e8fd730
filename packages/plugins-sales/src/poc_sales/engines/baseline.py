"""The baseline: it answers what the customer just said, with no plan and no checks."""

from __future__ import annotations

from typing import Any

from poc import providers
from poc_sales.content import Content
from poc_sales.engines.prompts import reply_prompt
from poc_sales.engines.situation import Situation
from poc_sales.engines.state import latest_state
from poc_sales.engines.wording import VOICE, word


class _Reactions(Content):
    reactions: dict[str, list[str]]


REACTIONS = _Reactions.beside(__file__).reactions


class BaselineEngine:
    """One model call a turn. With no `model` and no default model, it answers from templates."""

    def __init__(self, *, model: str | None = None) -> None:
        self.model = model

    def models_used(self) -> list[str]:
        """Lets a run check the model before it starts."""
        return [self.model] if self.model else []

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        """The next message, and telemetry whose `voice` says whether a model or templates wrote it."""
        situation = Situation.of(opp_meta, dialog_history, business_rules)
        model = self.model or providers.default_model()
        if model:
            reply = await providers.chat(model, reply_prompt(situation), purpose="baseline")
            return reply.text.strip(), {"arm": "baseline", "voice": "model", "model": model}
        moves = sorted(REACTIONS[latest_state(situation)], key=situation.haggling.moves.count)
        return word(moves, situation).text, {"arm": "baseline", "voice": VOICE}
