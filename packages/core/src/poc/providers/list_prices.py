"""Default prices, in US dollars, from the data that ships in genai-prices. Nothing is downloaded."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

import attrs

from poc.providers.models import is_local

_SOLD_UNDER_OWN_NAME = ("openai", "anthropic", "openrouter")
"""At another address, such as a gateway's, these providers' models still cost their list price."""


@attrs.frozen
class ListPrice:
    seller: str
    model: str

    def cost(
        self, input_tokens: int, output_tokens: int, cached_tokens: int = 0, written_tokens: int = 0
    ) -> float:
        from genai_prices import Usage, calc_price

        cached = min(cached_tokens, input_tokens)
        usage = Usage(
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cache_read_tokens=cached,
            cache_write_tokens=min(written_tokens, input_tokens - cached),
        )
        return float(calc_price(usage, self.model, provider_id=self.seller).total_price)


@lru_cache(maxsize=256)
def list_price(provider: str, model: str, base_url: str | None) -> ListPrice | None:
    """The price at the service that the address belongs to. A self-hosted model has none."""
    sellers = [{"provider_api_url": base_url}] if base_url and not is_local(base_url) else []
    if provider in _SOLD_UNDER_OWN_NAME:
        sellers.append({"provider_id": provider})
    if provider == "huggingface":
        model, _, host = model.partition(":")
        sellers = [{"provider_id": f"huggingface_{host}"}] if host else []
    for seller in sellers:
        from genai_prices import Usage, calc_price

        name = model.removeprefix("models/")
        with suppress(LookupError):
            found = calc_price(Usage(input_tokens=0, output_tokens=0), name, **seller)  # type: ignore[call-overload]
            if provider != "huggingface" or found.provider.id == seller["provider_id"]:
                return ListPrice(found.provider.id, name)
    return None
