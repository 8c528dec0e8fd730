"""The baseline: it answers what the customer just said, with no plan and no checks."""

from __future__ import annotations

from typing import Any

from poc import providers
from poc.files import Content
from poc_sales.engines.prompts import reply_prompt
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.state import latest_state
from poc_sales.engines.wording import VOICE, word


class _Reactions(Content):
    reactions: dict[str, list[str]]


REACTIONS = _Reactions.beside(__file__).reactions


class BaselineEngine:
    """Answers the customer's last message with one model call, or from templates if there is no model."""

    def __init__(self, *, model: str | None = None) -> None:
        self.model = model

    def models_used(self) -> list[str]:
        """The configured model, if any, so that a run can check it before it starts."""
        return [self.model] if self.model else []

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        """The next message, and telemetry whose `voice` says whether a model or templates wrote it."""
        situation = SalesSituation.of(opp_meta, dialog_history, business_rules)
        model = self.model or providers.default_model()
        if model:
            reply = await providers.chat(model, reply_prompt(situation), purpose="baseline")
            return reply.text.strip(), {"arm": "baseline", "voice": "model", "model": model}
        moves = sorted(REACTIONS[latest_state(situation)], key=situation.haggling.moves.count)
        return word(moves, situation).text, {"arm": "baseline", "voice": VOICE}
