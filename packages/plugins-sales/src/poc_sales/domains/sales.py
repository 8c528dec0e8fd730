"""The default domain pack, and the domain packs that a `domain.toml` defines."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from poc import DomainPack, get_domain
from poc_sales.domains.definition import SALES, Definition
from poc_sales.domains.donation import DonationDomainPack
from poc_sales.domains.keywords import last_stated
from poc_sales.reading.detectors import buyer_stance, detect_close_signal, detect_decline
from poc_sales.reading.detectors.stance import Stance
from poc_sales.reading.message import read_message
from poc_sales.reading.money import format_money
from poc_sales.scenario import QUOTE_ANCHOR, is_blank, is_zero

REPLIES = {Stance.YES: "accept", Stance.NO: "decline", Stance.OPEN: "open"}


class SalesDomainPack(DomainPack):
    """Selling to consumers by chat. Subclass it to change some of the wording or the win signals."""

    name = "sales"
    tenants: tuple[str, ...] = ("Insurance", "Ecommerce")
    display_name = SALES.display_name
    description = SALES.description
    _definition = SALES

    def describe_tenant(self, tenant: str) -> str:
        """What one of `tenants` sells, whatever the case of its name. Any other gets the generic text."""
        known = {_key(name): text for name, text in self._definition.tenants.items()}
        return known.get(_key(tenant)) or self._definition.business or super().describe_tenant(tenant)

    def opp_type_note(self, opp_type: str) -> str:
        """The notes for each known kind, such as a renewal, that `opp_type` names. Empty if none."""
        notes = [note for part, note in self._definition.opp_types.items() if _key(part) in _key(opp_type)]
        return " ".join(filter(None, [*notes, self._definition.win.goal]))

    def render_anchor_section(self, anchors: Mapping[str, Any]) -> str:
        """The known anchors as prompt text. Others are left out, since they may reveal the outcome.

        Money is written in the anchors' `currency` and `language`, if they have those keys.
        """
        lines = [
            f"- {label}: {shown(name, anchors)}"
            for name, label in (SALES.anchors | self._definition.anchors).items()
            if anchors
            and not is_blank(anchors.get(name))
            and not (name == QUOTE_ANCHOR and is_zero(anchors[name]))
        ]
        return "\n".join(["Figures on file:", *lines]) if lines else ""

    def detect_close(self, text: str) -> bool:
        """As `poc.customer_simulator.detect_close_signal`."""
        return detect_close_signal(text)

    def detect_decline(self, text: str) -> bool:
        """As `poc.customer_simulator.detect_decline`."""
        return detect_decline(text)


class FileDomainPack(SalesDomainPack):
    """The domain pack of a `domain.toml`."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self.name, self.tenants = definition.name, tuple(definition.tenants)
        self.display_name, self.description = definition.display_name, definition.description

    def detect_close(self, text: str) -> bool:
        return reply_in(text, self._definition) == "accept"

    def detect_decline(self, text: str) -> bool:
        return reply_in(text, self._definition) == "decline"


def definition_of(domain: DomainPack | None) -> Definition:
    """A domain pack that is written in Python has the concerns and phrases of sales."""
    return domain._definition if isinstance(domain, SalesDomainPack) else SALES


def reply_in(text: str, definition: Definition) -> str:
    """`accept`, `decline`, `request` or `open`: by the domain's phrases, or else as in any sale."""
    win = definition.win
    phrases = tuple((name, label.phrases) for name, label in win.decisions.items())
    if stated := phrases and last_stated(text or "", phrases):
        return stated
    reply = REPLIES[buyer_stance(text)]
    # "I don't need it" is why a subscriber asks to cancel, and not yet a refusal to stay.
    return "open" if reply == "decline" and win.request and read_message(text).topics else reply


def gives_up(text: str, definition: Definition) -> bool:
    """Whether the agent says outright that it has done what loses the customer, such as cancelling."""
    phrases = definition.win.give_up
    return bool(phrases) and "?" not in text and last_stated(text, (("give_up", phrases),)) == "give_up"


def reply_of(text: str, domain: DomainPack) -> str:
    """As `reply_in`, for any domain pack. A detector that it leaves out is that of sales."""
    if isinstance(domain, FileDomainPack):
        return reply_in(text, domain._definition)
    if (domain.detect_close if _overrides(domain, "detect_close") else detect_close_signal)(text):
        return "accept"
    declines = domain.detect_decline if _overrides(domain, "detect_decline") else detect_decline
    return "decline" if declines(text) else "open"


def own_detectors(domain: DomainPack) -> list[str]:
    """The detectors that a third party has replaced. The bundled ones are only the grammar of `words`."""
    bundled = (DonationDomainPack, FileDomainPack)
    return [name for name in ("detect_close", "detect_decline") if _overrides(domain, name, *bundled)]


def domain_from(option: str | Definition) -> DomainPack:
    """The domain pack that the simulator's `domain` option stands for."""
    return get_domain(option) if isinstance(option, str) else FileDomainPack(option)


def _overrides(domain: DomainPack, detector: str, *bundled: type[DomainPack]) -> bool:
    function = getattr(getattr(domain, detector), "__func__", None)
    return function is not getattr(SalesDomainPack, detector) and all(
        function is not getattr(pack, detector) for pack in (DomainPack, *bundled)
    )


def _key(name: str | None) -> str:
    return str(name or "").strip().lower().replace("_", " ")


def shown(name: str, anchors: Mapping[str, Any]) -> str:
    """One anchor's value as text: money if its name ends in `_usd`, a percentage if it has `_pct`."""
    value = anchors[name]
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return str(value)
    if name.endswith("_usd"):
        return format_money(number, str(anchors.get("currency") or "$"), str(anchors.get("language") or "en"))
    if "_pct" in name:
        return f"{number:g}%"
    # Text and whole numbers may be codes, such as 01234, so they keep every digit.
    return f"{number:.15g}" if isinstance(value, float) else str(value).strip().removesuffix(".0")
