"""Warnings about a playable pack: leaked outcomes, missing prices and personal data."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from poc import DomainPack
from poc.scenarios import scenario_id
from poc_sales.domains.sales import definition_of
from poc_sales.importing import privacy
from poc_sales.importing.meanings import OUTBOUND
from poc_sales.importing.seeds import first_decision
from poc_sales.languages import language_code
from poc_sales.leaks import id_leaks, key_leaks
from poc_sales.reading.money import read_quote
from poc_sales.reading.screened import Screened
from poc_sales.rules.state import recording_of
from poc_sales.rules.terms import terms_of
from poc_sales.scenario import CAP_ANCHOR, QUOTE_ANCHOR, Scenario, is_blank

_EXAMPLES = 3
_LEAST_OF_EACH = 5  # wins and losses, before a value that separates them is more than chance
_may_give_it_away = Screened(r"(?i)\d|free|house|hundred|thousand").may_match
_MASKABLE = {
    privacy.EMAIL: "emails",
    privacy.PHONE: "phone numbers",
    privacy.CARD: "card digits",
    privacy.IBAN: "IBANs",
}


class _Case(NamedTuple):
    name: str
    scenario: Scenario
    is_synthetic: bool
    messages: list[dict[str, Any]]
    """Each with its `direction` and `text`."""
    depth: int


def pack_warnings(
    scenarios: Sequence[Mapping[str, Any]], domain: DomainPack, *, imported: bool = False
) -> list[str]:
    """One warning for each kind of problem, with a count and examples. It quotes no personal data.

    Pass `imported` for what `scenarios_of` has just made: its messages are masked and cut before a decision.
    """
    cases = [_case(row, index, imported) for index, row in enumerate(scenarios)]
    decided = () if imported else _decided_openings(cases, domain)
    return [*decided, *_leaks(cases, domain), *_missing_prices(cases), *_personal_data(cases, imported)]


def _case(row: Mapping[str, Any], index: int, imported: bool) -> _Case:
    """An import's messages are known to be valid, and are most of the work of validating a scenario."""
    if imported:
        scenario, messages = Scenario.model_validate({**row, "seed_messages": []}), row["seed_messages"]
    else:
        scenario = Scenario.model_validate(row)
        messages = [{"direction": m.direction, "text": m.text or ""} for m in scenario.seed_messages]
    depth = row["seed_dialog_cut_idx"] + 1 if imported else scenario.depth
    return _Case(_name_of(row, index), scenario, row.get("synthetic") is True, messages, depth)


def _name_of(row: Mapping[str, Any], index: int) -> str:
    name = scenario_id(row, index)
    return f"record {index + 1}" if privacy.is_personal_id(name) else name


def _some(names: Sequence[str], cases: Sequence[_Case]) -> str:
    """A count with examples, such as `2 of 40 scenarios (a, b)`."""
    shown = ", ".join(name[:40] for name in names[:_EXAMPLES]) + (", ..." if len(names) > _EXAMPLES else "")
    return f"{len(names):,} of {len(cases):,} scenarios ({shown})"


def _decided_openings(cases: Sequence[_Case], domain: DomainPack) -> Iterator[str]:
    if decided := [
        case.name
        for case in cases
        if first_decision(recording_of(case.scenario)[: case.depth], domain) is not None
    ]:
        yield (
            f"Leaked outcome: the opening messages already hold a yes or a no in {_some(decided, cases)}. "
            "Lower seed_dialog_cut_idx."
        )


def _leaks(cases: Sequence[_Case], domain: DomainPack) -> Iterator[str]:
    if telling := [case.name for case in cases if id_leaks(f"{case.name} {case.scenario.opp_id}")]:
        yield (
            f"Leaked outcome: the id names the ending in {_some(telling, cases)}. Engines are not shown such "
            "an id, but whoever reads the results is."
        )
    shown = [{**case.scenario.anchors, **case.scenario.persona} for case in cases]
    for field in sorted({field for table in shown for field in table}):
        if key_leaks(field, definition_of(domain).reasons):
            yield f"Leaked outcome: the field {field!r} is named like one, so engines are not shown it."
        elif _separates(
            [(str(t.get(field)), c.scenario.real_outcome) for t, c in zip(shown, cases, strict=True)]
        ):
            yield (
                f"Leaked outcome: the field {field!r} tells every won conversation from every lost one, and "
                "engines are shown it. Remove it if it was filled in afterwards."
            )


def _separates(pairs: Sequence[tuple[str, str | None]]) -> bool:
    """Whether the values predict the outcome perfectly. Mostly unique ones, like prices, do not count."""
    known = [(value, outcome) for value, outcome in pairs if outcome]
    counts, values = Counter(outcome for _, outcome in known), len({value for value, _ in known})
    is_enough = min(counts["won"], counts["lost"]) >= _LEAST_OF_EACH
    return is_enough and len(set(known)) == values <= len(known) / _LEAST_OF_EACH


def _missing_prices(cases: Sequence[_Case]) -> Iterator[str]:
    if unpriced := [case.name for case in cases if _needs_a_price(case)]:
        yield (
            f"Missing price: none is on file or in the opening messages in {_some(unpriced, cases)}, so "
            "discounts are measured against a stand-in. Import with --price, or set the anchor "
            "current_quoted_price_usd."
        )


def _needs_a_price(case: _Case) -> bool:
    """Whether the terms have a stand-in price and a floor. They are slow, so only what counts is read."""
    anchors, opening = case.scenario.anchors, case.messages[: case.depth]
    said = [message["text"] for message in opening if message["direction"] == OUTBOUND]
    if not is_blank(anchors.get(QUOTE_ANCHOR)) or any(read_quote(text)[0] for text in said):
        return False
    offers = [{"direction": OUTBOUND, "text": text} for text in said if _may_give_it_away(text)]
    if not offers and CAP_ANCHOR not in anchors:
        return True
    reduced = {"seed_messages": offers, "seed_dialog_cut_idx": len(offers), "anchors": anchors}
    return terms_of({"opp_id": "any", "tenant": "any", "currency": "$", **reduced}).floor > 0


def _personal_data(cases: Sequence[_Case], masked: bool) -> Iterator[str]:
    holders = defaultdict(list)
    for name, scenario, is_synthetic, messages, _ in cases:
        found: Counter[str] = Counter()
        if masked:
            texts = [message["text"] for message in messages]
        else:
            lines = [(message["direction"] == OUTBOUND, message["text"]) for message in messages]
            texts = list(privacy.masked_chat(lines, found))
        texts += privacy.masked_chat([(True, value) for value in scenario.persona.values()], found)
        is_english = language_code(scenario.language or "en") == "en"
        kinds = () if is_synthetic else privacy.unmasked_kinds(texts, is_english=is_english)
        for kind in [*map(_MASKABLE.__getitem__, found), *kinds]:
            holders[kind].append(name)
    for kind, names in sorted(holders.items()):
        advice = "`poc import` masks these." if kind in _MASKABLE.values() else "These are not masked."
        yield f"Personal data: what look like {kind} remain in {_some(names, cases)}. {advice}"
