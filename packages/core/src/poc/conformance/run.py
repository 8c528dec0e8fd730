"""Runs the checks: `check` returns the findings, and `suite` builds a pytest test from them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from poc.conformance import engines
from poc.conformance.checks import Check, Checklist, CheckOptions, Finding, name_of
from poc.conformance.resolve import checklists_for
from poc.errors import Unknown
from poc.providers import ModelSession
from poc.providers.models import check_model


def check(
    target: object,
    *,
    simulator: str | None = None,
    model: str | None = None,
    skip: Collection[str] = (),
    **options: Any,
) -> list[Finding]:
    """Run every check that applies to `target`: anything `poc check` takes, or the class or spec itself.

    `simulator` is the one an engine, a source or a file is for. `model` is the one a provider or an engine
    may call. `skip` names checks to leave out. Other keywords are the simulator's options.
    """
    return list(findings(target, CheckOptions(simulator, model, options), skip))


def suite(
    target: object,
    *,
    simulator: str | None = None,
    model: str | None = None,
    skip: Collection[str] = (),
    **options: Any,
) -> Callable[..., None]:
    """A pytest test with one case for each check. It takes what `check` takes.

    test_conformance = poc.conformance.suite("my-simulator")
    """
    import pytest

    settings = CheckOptions(simulator, model, options)
    planned = _planned(target, settings, skip)
    cases = [
        pytest.param(checklist, one, id=f"{checklist.name}-{name_of(one)}") for checklist, one in planned
    ]

    @pytest.mark.parametrize(("checklist", "one"), cases)
    def test(checklist: Checklist, one: Check) -> None:
        finding = _run(checklist, one, settings)
        if finding.status == "skipped":
            pytest.skip(finding.message)
        if finding.status == "failed":
            pytest.fail(f"Expected: {finding.claim}\n{finding.message}", pytrace=False)

    return test


def findings(target: object, settings: CheckOptions, skip: Collection[str]) -> Iterator[Finding]:
    """Run the checks one by one, yielding each finding."""
    for checklist, one in _planned(target, settings, skip):
        yield _run(checklist, one, settings)


def _planned(target: object, settings: CheckOptions, skip: Collection[str]) -> list[tuple[Checklist, Check]]:
    with _model_in_use(settings.model):
        checklists = checklists_for(target, settings)
    if settings.model and any(checklist.kind == "engine" for checklist in checklists):
        check_model(settings.model)
    skip = [skip] if isinstance(skip, str) else skip
    optional = {name_of(one) for checklist in checklists for one in checklist.others}
    if any(checklist.kind == "engine" for checklist in checklists):
        optional |= set(map(name_of, engines.CHECKS))
    for name in sorted(set(skip) - optional):
        raise Unknown.among("check to skip", name, optional)
    return [(found, one) for found in checklists for one in found.checks if name_of(one) not in skip]


def _run(checklist: Checklist, one: Check, settings: CheckOptions) -> Finding:
    with _model_in_use(settings.model):
        return checklist.run(one)


def _model_in_use(model: str | None) -> AbstractContextManager[object]:
    return ModelSession(model).active() if model else nullcontext()
