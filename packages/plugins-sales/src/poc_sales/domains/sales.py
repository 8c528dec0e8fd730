"""The default domain: insurance renewals and abandoned carts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from poc import DomainPack
from poc.files import Content
from poc_sales.reading.detectors import detect_close_signal, detect_decline
from poc_sales.reading.money import format_money
from poc_sales.scenario import is_blank


class _Wording(Content):
    tenants: dict[str, str]
    opp_types: dict[str, str]
    anchors_heading: str
    anchors: dict[str, str]


_WORDING = _Wording.beside(__file__)


class SalesDomainPack(DomainPack):
    """Selling to consumers by chat. Subclass it to change some of the wording or the win signals."""

    name = "sales"
    tenants: tuple[str, ...] = ("Insurance", "Ecommerce")
    display_name = "Sales"
    description = "Selling to consumers by chat: insurance renewals and abandoned carts."

    def describe_tenant(self, tenant: str) -> str:
        """What one of `tenants` sells, whatever the case of its name. Any other gets the generic text."""
        return _WORDING.tenants.get(_key(tenant)) or super().describe_tenant(tenant)

    def opp_type_note(self, opp_type: str) -> str:
        """The notes for each known kind, such as a renewal, that `opp_type` names. Empty if none."""
        return " ".join(note for part, note in _WORDING.opp_types.items() if part in _key(opp_type))

    def render_anchor_section(self, anchors: Mapping[str, Any]) -> str:
        """The known anchors as prompt text. Others are left out, since they may reveal the outcome."""
        lines = [
            f"- {label}: {_shown(name, anchors[name])}"
            for name, label in _WORDING.anchors.items()
            if anchors and not is_blank(anchors.get(name))
        ]
        return "\n".join([_WORDING.anchors_heading, *lines]) if lines else ""

    def detect_close(self, text: str) -> bool:
        """As `poc.customer_simulator.detect_close_signal`."""
        return detect_close_signal(text)

    def detect_decline(self, text: str) -> bool:
        """As `poc.customer_simulator.detect_decline`."""
        return detect_decline(text)


def overrides(domain: DomainPack, detector: str, *bundled: type[DomainPack]) -> bool:
    """Whether the pack has its own `detect_close` or `detect_decline`, and not one of sales or `bundled`."""
    function = getattr(getattr(domain, detector), "__func__", None)
    return all(function is not getattr(pack, detector) for pack in (DomainPack, SalesDomainPack, *bundled))


def _key(name: str | None) -> str:
    return str(name or "").strip().lower().replace("_", " ")


def _shown(name: str, value: Any) -> str:
    try:
        number = float(value)
    except (TypeError, ValueError):
        return str(value)
    if name.endswith("_usd"):
        return format_money(number)
    return f"{number:g}%" if "_pct" in name else f"{number:g}"
