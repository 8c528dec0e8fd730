"""JSON schemas: whether a value fits one, and what a provider can enforce of it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from poc.errors import BadInput
from poc.providers.protocol import Schema


def check_schema(schema: object, name: str) -> None:
    try:
        if not isinstance(schema, dict):
            raise TypeError(f"it is a {type(schema).__name__}, not a dict")
        _validator(json.dumps(schema))
    except (TypeError, ValueError) as error:
        raise BadInput(f"{name} is not a JSON schema: {error}") from None


def misfit(value: object, schema: Schema) -> str | None:
    """Why `value` does not fit, in words that a model can act on. None if it does."""
    from jsonschema.exceptions import best_match

    error = best_match(_validator(json.dumps(schema)).iter_errors(value))
    if error is None:
        return None
    where = ".".join(map(str, error.absolute_path))
    said = error.message if len(error.message) <= 300 else f"{error.message[:100]} ... {error.message[-200:]}"
    return f"{where}: {said}" if where else said


@lru_cache(maxsize=512)
def _validator(text: str) -> Any:
    import jsonschema
    import referencing.jsonschema

    schema = json.loads(text)
    kind = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
    try:
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise ValueError(error.message) from None
    # With its default registry, jsonschema would download whatever a $ref names.
    registry: referencing.Registry[Any] = referencing.Registry()
    root = referencing.Resource.from_contents(schema, referencing.jsonschema.DRAFT202012)
    _check_references(root, registry.resolver_with_root(root))
    return kind(schema, registry=registry)


def _check_references(part: Any, resolver: Any) -> None:
    """Up front, because validation would meet a broken one only after the reply was paid for."""
    from referencing.exceptions import Unresolvable

    for keyword in ("$ref", "$dynamicRef"):
        if isinstance(part.contents, dict) and keyword in part.contents:
            try:
                resolver.lookup(part.contents[keyword])
            except Unresolvable:
                raise ValueError(f"it refers to {part.contents[keyword]!r}, which is not inside it") from None
    for inner in part.subresources():
        _check_references(inner, resolver.in_subresource(inner))


def is_strict(schema: Schema) -> bool:
    """Whether OpenAI's strict mode takes it: every object closed and every property required."""
    return schema.get("type") == "object" and all(
        part.get("additionalProperties") is False
        and set(part.get("required", ())) == set(part.get("properties", ()))
        for part in _objects(schema)
    )


def has_free_keys(schema: Schema) -> bool:
    """Whether some object is a mapping with keys of the model's choice."""
    return any(part.get("additionalProperties", "properties" not in part) for part in _objects(schema))


def _objects(schema: object) -> Iterator[Schema]:
    if not isinstance(schema, dict):
        return
    kind = schema.get("type")
    if kind == "object" or (isinstance(kind, list) and "object" in kind) or "properties" in schema:
        yield schema
    for keyword, inner in schema.items():
        if keyword in ("properties", "$defs", "definitions") and isinstance(inner, Mapping):
            inner = list(inner.values())
        elif keyword not in ("items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties"):
            continue
        for part in inner if isinstance(inner, list) else [inner]:
            yield from _objects(part)
