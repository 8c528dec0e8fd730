"""Warns, before playing, where the reader or the templates cannot serve a scenario's language."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from poc_sales.domains.definition import Definition
from poc_sales.languages import language_code, language_name
from poc_sales.reading.language import language_of
from poc_sales.rules.options import RULES, TEMPLATES, SalesOptions
from poc_sales.scenario import is_blank

ENGLISH_READERS = ("words", "local")
_NEEDED_PHRASES = ("accept", "decline", "counter", "ready", "doubt", "farewell")


def language_warnings(
    scenarios: Sequence[Mapping[str, Any]], options: SalesOptions, domain: Definition
) -> Iterator[str]:
    spoken = language_code(domain.language)
    for language in sorted({_language(scenario, spoken) for scenario in scenarios}):
        name = language_name(language)
        if language != "en" and options.reader in ENGLISH_READERS:
            yield (
                f"There are scenarios in {name}, and the reader {options.reader} understands only English, "
                "so the customer will miss most of what the agent says. Use --reader provider/model."
            )
        if (options.customer, options.voice) != (RULES, TEMPLATES):
            continue
        missing = [key for key in _NEEDED_PHRASES if key not in domain.phrases]
        missing += [] if domain.concerns else ["its concerns"]
        if language != spoken:
            yield (
                f"There are scenarios in {name}, and the customer's templates are in "
                f"{language_name(spoken)}. Let a model word its replies: --voice provider/model."
            )
        elif language != "en" and missing:
            yield (
                f"The domain {domain.name} has no {name} phrases for {', '.join(missing)}, so the customer "
                "will say those in English. Add them, or use --voice provider/model."
            )


def _language(scenario: Mapping[str, Any], of_domain: str) -> str:
    if isinstance(stated := scenario.get("language"), str) and not is_blank(stated):
        return language_code(stated)
    messages = scenario.get("seed_messages") or ()
    return of_domain if of_domain != "en" else language_of(str(m.get("text") or "") for m in messages[:4])
