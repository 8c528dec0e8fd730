"""Which model plays an entity, from the `TRENCHES_MODEL_*` variables."""

from __future__ import annotations

import attrs

from poc import BadInput
from poc.errors import Unknown
from poc.providers import ModelBinding, check_model
from poc.settings import env_value
from poc_trenches.settings import TrenchesSettings

NO_PROVIDER = "none"
_ROUTING = ("fastest", "cheapest", "preferred")


@attrs.frozen
class SeatModel:
    provider: str = NO_PROVIDER
    model_name: str = ""
    base_url: str | None = None
    key_variable: str | None = None
    tool_calls: bool = False
    structured_output: bool = False
    problem: str | None = None
    """What is wrong with the variables. None if they are valid, or if no model is configured."""

    @property
    def configured(self) -> bool:
        return self.provider != NO_PROVIDER and bool(self.model_name)

    @property
    def ready(self) -> bool:
        return self.configured and not self.problem

    @property
    def model(self) -> ModelBinding:
        return ModelBinding(f"{self.provider}/{self.model_name}", self.base_url, self.key_variable)


def binding_for(seat: str) -> SeatModel:
    """The model configured for an entity. Invalid settings are reported in its `problem`."""
    shared = TrenchesSettings.read()
    try:
        settings = shared.for_seat(seat)
    except BadInput as error:
        return SeatModel(problem=str(error))
    provider, name = settings.model_provider.lower(), settings.model_name
    if provider == NO_PROVIDER or not (provider or name):
        return SeatModel()
    if not provider or "/" in provider:
        return SeatModel(
            model_name=name, problem="TRENCHES_MODEL_PROVIDER must be a provider, such as openai."
        )
    if not name:
        return SeatModel(provider, problem="TRENCHES_MODEL_NAME is not set.")
    binding = SeatModel(
        provider,
        name,
        settings.model_base_url,
        settings.model_api_key_env or ("HF_TOKEN" if provider == "huggingface" else None),
        settings.model_supports_tool_calls,
        settings.model_supports_structured_output,
    )
    bare, bracket, rest = name.partition("[")
    if provider == "huggingface" and (policy := settings.hf_routing_policy.lower()) and ":" not in bare:
        if policy not in _ROUTING:
            problem = f"TRENCHES_HF_ROUTING_POLICY must be one of {', '.join(_ROUTING)}."
            return attrs.evolve(binding, problem=problem)
        binding = attrs.evolve(binding, model_name=f"{bare}:{policy}{bracket}{rest}")
    try:
        check_model(binding.model)
    except Unknown as error:
        return SeatModel(model_name=name, problem=f"TRENCHES_MODEL_PROVIDER: {error}")
    except BadInput as error:
        # The operator may have given the key itself instead of its variable's name. Never show that.
        variable = binding.key_variable or ""
        is_a_name = env_value(variable) or variable.isupper()
        return attrs.evolve(binding, problem=str(error), key_variable=variable if is_a_name else None)
    return binding
