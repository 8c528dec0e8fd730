"""The options of the sales simulator."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, ValidationInfo, WithJsonSchema, field_validator, model_validator

from poc import ReaderOptions
from poc.files import Content
from poc_sales.customer.profile import DEFAULT, FITTED, Profile
from poc_sales.domains.definition import Definition

RULES = "rules"
TEMPLATES = "templates"
MOST_TURNS = 200
_NAME_OR_PATH: dict[str, Any] = {"format": "name-or-path"}
_AS_TEXT = WithJsonSchema({"type": "string"})

File = TypeVar("File", bound=Content)


def names_a_file(value: object) -> bool:
    return isinstance(value, Path) or (isinstance(value, str) and value.lower().endswith((".toml", ".json")))


def _name_or(model: type[File]) -> Callable[[Any], str | File]:
    """A file is read at once, so that its content is what a record stores."""

    def checked(value: Any) -> str | File:
        if names_a_file(value):
            return model.read(Path(value).expanduser())
        return value if isinstance(value, str) else model.model_validate(value)

    return checked


class SalesOptions(ReaderOptions):
    customer: str = Field(RULES, description="What decides: `rules`, or a provider/model that plays freely.")
    voice: str = Field(
        TEMPLATES, description="What words the rule customer's replies: `templates` or a provider/model."
    )
    profile: Annotated[str | Profile, BeforeValidator(_name_or(Profile)), _AS_TEXT] = Field(
        DEFAULT,
        description="The customer's numbers: a bundled profile, or a file that `poc fit` wrote.",
        json_schema_extra=lambda schema: schema.update(
            _NAME_OR_PATH, choices=[*dict.fromkeys([DEFAULT, *FITTED])]
        ),
    )
    hard_customer: bool = Field(False, description="A customer who is slower to trust and to buy.")
    hide_persona: bool = Field(False, description="Keep the customer's attributes from the agent.")
    max_turns: int = Field(12, ge=1, le=MOST_TURNS, description="How many messages the agent may send.")
    domain: Annotated[str | Definition, BeforeValidator(_name_or(Definition)), _AS_TEXT] = Field(
        "sales", description="A domain pack's name, or a domain.toml.", json_schema_extra=_NAME_OR_PATH
    )
    seed_depth: int | None = Field(
        None,
        ge=0,
        description="Recorded messages to open with. None: the scenario's cut. 0: peak engagement.",
    )
    reference: bool = Field(True, description="Let the recorded reply set a model customer's tone.")

    @field_validator("customer", "voice")
    @classmethod
    def _names_a_model(cls, name: str, info: ValidationInfo) -> str:
        default = RULES if info.field_name == "customer" else TEMPLATES
        if name != default and "/" not in name.strip("/"):
            raise ValueError(
                f"must be {default!r} or provider/model, such as ollama/llama3.2:3b, not {name!r}"
            )
        return name

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if self.customer != RULES and self.voice != TEMPLATES:
            raise ValueError("a model customer words its own replies. Set customer or voice, not both")
        return self

    @property
    def uses_references(self) -> bool:
        return self.reference and self.customer != RULES

    @property
    def domain_name(self) -> str:
        return self.domain if isinstance(self.domain, str) else self.domain.name

    @property
    def numbers(self) -> Profile:
        return Profile.bundled(self.profile) if isinstance(self.profile, str) else self.profile
