"""The options of the sales simulator."""

from __future__ import annotations

from pydantic import Field, field_validator

from poc import ReaderOptions

RULES = "rules"
MOST_TURNS = 200


class SalesOptions(ReaderOptions):
    customer: str = Field(RULES, description="`rules`, or the provider/model that voices the customer.")
    hard_customer: bool = Field(False, description="A customer who is slower to trust and to buy.")
    hide_persona: bool = Field(False, description="Keep the customer's attributes from the agent.")
    max_turns: int = Field(12, ge=1, le=MOST_TURNS, description="How many messages the agent may send.")
    domain: str = Field("sales", description="The domain pack.")
    seed_depth: int | None = Field(
        None,
        ge=0,
        description="Recorded messages to open with. None: the scenario's cut. 0: peak engagement.",
    )
    reference: bool = Field(True, description="Let the recorded reply set a model customer's tone.")

    @field_validator("customer")
    @classmethod
    def _names_a_voice(cls, customer: str) -> str:
        if customer != RULES and "/" not in customer.strip("/"):
            raise ValueError(
                f"must be 'rules' or provider/model, such as ollama/llama3.2:3b, not {customer!r}"
            )
        return customer

    @property
    def uses_references(self) -> bool:
        return self.reference and self.customer != RULES
