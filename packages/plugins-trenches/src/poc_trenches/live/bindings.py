"""Which model plays an entity, from the `TRENCHES_MODEL_*` variables."""

from __future__ import annotations

import os
from typing import NamedTuple

from poc import BadInput
from poc.errors import Unknown
from poc.providers import ModelBinding, check_model
from poc.providers.models import all_providers

NO_PROVIDER = "none"
_OFF = ("0", "false", "no", "off")
_ROUTING = ("fastest", "cheapest", "preferred")


class Binding(NamedTuple):
    provider: str = NO_PROVIDER
    model_name: str = ""
    base_url: str | None = None
    key_variable: str | None = None
    tool_calls: bool = False
    structured_output: bool = False
    problem: str | None = None
    """What is wrong with the settings. Having none is no problem."""

    @property
    def configured(self) -> bool:
        return self.provider != NO_PROVIDER and bool(self.model_name)

    @property
    def ready(self) -> bool:
        return self.configured and not self.problem

    @property
    def model(self) -> ModelBinding:
        return ModelBinding(f"{self.provider}/{self.model_name}", self.base_url, self.key_variable)


def binding_for(seat: str) -> Binding:
    """A variable that ends in the entity's id, such as `TRENCHES_MODEL_NAME_IRAN`, outranks the plain one."""

    def setting(name: str) -> str:
        own, shared = (
            os.environ.get(f"TRENCHES_MODEL_{name}{end}", "").strip() for end in (f"_{seat.upper()}", "")
        )
        return own or shared

    provider, name = setting("PROVIDER").lower(), setting("NAME")
    if provider == NO_PROVIDER or not (provider or name):
        return Binding()
    known = [spec.id for spec in all_providers()]
    if provider not in known:
        return Binding(
            model_name=name, problem=f"TRENCHES_MODEL_PROVIDER: {Unknown.among('provider', provider, known)}"
        )
    if not name:
        return Binding(provider, problem="TRENCHES_MODEL_NAME is not set.")
    binding = Binding(
        provider,
        name,
        setting("BASE_URL") or None,
        setting("API_KEY_ENV") or ("HF_TOKEN" if provider == "huggingface" else None),
        setting("SUPPORTS_TOOL_CALLS").lower() not in _OFF,
        setting("SUPPORTS_STRUCTURED_OUTPUT").lower() not in _OFF,
    )
    policy = os.environ.get("TRENCHES_HF_ROUTING_POLICY", "").strip().lower()
    if provider == "huggingface" and policy and ":" not in name:
        if policy not in _ROUTING:
            return binding._replace(
                problem=f"TRENCHES_HF_ROUTING_POLICY must be one of {', '.join(_ROUTING)}."
            )
        binding = binding._replace(model_name=f"{name}:{policy}")
    try:
        check_model(binding.model)
    except BadInput as error:
        # Someone who put the key itself where its variable's name belongs must not have it shown.
        variable = binding.key_variable or ""
        is_a_name = variable in os.environ or variable.isupper()
        return binding._replace(problem=str(error), key_variable=variable if is_a_name else None)
    return binding
