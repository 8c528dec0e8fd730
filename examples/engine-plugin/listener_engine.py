"""A sales engine that asks before it sells, with one parameter.

pip install ./examples/engine-plugin
poc run insurance-renewal baseline listener "listener[questions=2]"
"""

from typing import Any

import poc
from poc import providers

QUESTIONS = (
    "Before we go on, what is your main concern?",
    "Is there anything else that makes you hesitate?",
)
ANSWERS = (
    "I understand. You are covered in full, and you can cancel at any time.",
    "Our team handles claims quickly, and customers rate the service highly.",
    "Shall I set it up for you now?",
)


class Listener:
    def __init__(self, questions: int = 1) -> None:
        self.script = [*QUESTIONS[:questions], *ANSWERS]
        # An engine from the registry is built for each episode, so it may keep count.
        self.spoken = 0

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        line = self.script[min(self.spoken, len(self.script) - 1)]
        self.spoken += 1
        model = providers.default_model()
        if not model:
            return line, {"voice": "templates", "step": self.spoken}
        chat = "\n".join(f"{said['role']}: {said['text']}" for said in dialog_history)
        reply = await providers.chat(model, f"{business_rules}\n\n{chat}\n\nAs the agent, say this: {line}")
        return reply.text, {"step": self.spoken}


SPEC = poc.EngineSpec(
    "listener",
    "Listener",
    "Asks what the customer worries about before it sells.",
    params=(poc.ParamSpec("questions", "Questions to ask first", "enum", default=1, choices=(0, 1, 2)),),
    factory=Listener,
    simulators=("sales",),
)
