"""Warnings about a playable pack: leaked outcomes, missing prices and personal data."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from poc import DomainPack
from poc.scenarios import scenario_id
from poc_sales.domains.sales import definition_of
from poc_sales.importing import privacy
from poc_sales.importing.seeds import first_decision
from poc_sales.leaks import id_leaks, key_leaks
from poc_sales.rules.state import recording_of
from poc_sales.rules.terms import terms_of
from poc_sales.rules.view import AGENT
from poc_sales.scenario import Scenario

_EXAMPLES = 3
_LEAST_OF_EACH = 5  # wins and losses, before a value that separates them is more than chance
_MASKABLE = {privacy.EMAIL: "emails", privacy.PHONE: "phone numbers", privacy.CARD: "card digits"}


class _Case(NamedTuple):
    name: str
    scenario: Scenario
    is_synthetic: bool


def pack_warnings(
    scenarios: Sequence[Mapping[str, Any]], domain: DomainPack, *, masked: bool = False
) -> list[str]:
    """One warning for each kind of problem, with a count and examples. It quotes no personal data.

    Pass `masked` if the messages have just been masked, to skip masking them again.
    """
    cases = [
        _Case(_name_of(row, n), Scenario.model_validate(row), row.get("synthetic") is True)
        for n, row in enumerate(scenarios)
    ]
    return [*_leaks(cases, domain), *_missing_prices(cases), *_personal_data(cases, masked)]


def _name_of(row: Mapping[str, Any], index: int) -> str:
    name = scenario_id(row, index)
    return f"record {index + 1}" if privacy.is_personal_id(name) else name


def _some(names: Sequence[str], cases: Sequence[_Case]) -> str:
    """A count with examples, such as `2 of 40 scenarios (a, b)`."""
    shown = ", ".join(name[:40] for name in names[:_EXAMPLES]) + (", ..." if len(names) > _EXAMPLES else "")
    return f"{len(names):,} of {len(cases):,} scenarios ({shown})"


def _leaks(cases: Sequence[_Case], domain: DomainPack) -> Iterator[str]:
    if decided := [
        name
        for name, scenario, _ in cases
        if first_decision(recording_of(scenario)[: scenario.depth], domain) is not None
    ]:
        yield (
            f"Leaked outcome: the opening messages already hold a yes or a no in {_some(decided, cases)}. "
            "Lower seed_dialog_cut_idx."
        )
    if telling := [case.name for case in cases if id_leaks(f"{case.name} {case.scenario.opp_id}")]:
        yield (
            f"Leaked outcome: the id names the ending in {_some(telling, cases)}. Engines are not shown such "
            "an id, but whoever reads the results is."
        )
    shown = [{**scenario.anchors, **scenario.persona} for _, scenario, _ in cases]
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
    terms = ((name, terms_of(scenario)) for name, scenario, _ in cases)
    if unpriced := [name for name, deal in terms if deal.assumed and deal.floor > 0]:
        yield (
            f"Missing price: none is on file or in the opening messages in {_some(unpriced, cases)}, so "
            "discounts are measured against a stand-in. Import with --price, or set the anchor "
            "current_quoted_price_usd."
        )


def _personal_data(cases: Sequence[_Case], masked: bool) -> Iterator[str]:
    holders = defaultdict(list)
    for name, scenario, is_synthetic in cases:
        lines = [(line.role == AGENT, line.text) for line in recording_of(scenario)]
        traits = [(True, value) for value in scenario.persona.values()]
        found: Counter[str] = Counter()
        texts = [text for _, text in lines] if masked else list(privacy.masked_chat(lines, found))
        kinds = privacy.unmasked_kinds([*texts, *privacy.masked_chat(traits, found)])
        for kind in [*map(_MASKABLE.__getitem__, found), *(() if is_synthetic else kinds)]:
            holders[kind].append(name)
    for kind, names in sorted(holders.items()):
        advice = "`poc import` masks these." if kind in _MASKABLE.values() else "These are not masked."
        yield f"Personal data: what look like {kind} remain in {_some(names, cases)}. {advice}"
