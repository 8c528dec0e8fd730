"""Validates values against JSON schemas, and adapts schemas to what each provider can enforce."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from poc.errors import BadInput
from poc.providers.protocol import Schema

_ANTHROPIC_FORMATS = {
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "uri",
    "ipv4",
    "ipv6",
    "uuid",
}


def check_schema(schema: object, name: str) -> None:
    try:
        if not isinstance(schema, dict):
            raise TypeError(f"it is a {type(schema).__name__}, not a dict")
        _validator(json.dumps(schema))
    except (TypeError, ValueError) as error:
        raise BadInput(f"{name} is not a JSON schema: {error}") from None


def validation_error(value: object, schema: Schema) -> str | None:
    """Why `value` does not fit the schema, in words that a model can act on. None if it fits."""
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
    """Reject a broken `$ref` now. Validation would find it only after the reply was paid for."""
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
    """Whether OpenAI's strict mode accepts the schema: all properties required, and no others allowed."""
    return schema.get("type") == "object" and all(
        part.get("additionalProperties") is False
        and set(part.get("required", ())) == set(part.get("properties", ()))
        for part in _objects(schema)
    )


def for_anthropic(schema: Schema) -> dict[str, Any] | None:
    """The schema in the subset that Anthropic's API enforces, or None if it cannot be written in it."""
    # The subset forbids unlisted properties, so an object with keys of the model's choice would be empty.
    if any(part.get("additionalProperties", "properties" not in part) for part in _objects(schema)):
        return None
    try:
        return _anthropic_subset(schema)
    except (ValueError, TypeError):
        return None


def _anthropic_subset(schema: Schema) -> dict[str, Any]:
    """Follows `transform_schema` in Anthropic's SDK: unsupported keywords move into the description."""
    rest = {**schema}
    kept: dict[str, Any] = {}
    if "$defs" in rest:
        kept["$defs"] = {name: _anthropic_subset(part) for name, part in rest.pop("$defs").items()}
    if "$ref" in rest:
        return kept | _take(rest, "$ref", "description")
    if rest.get("enum") and not any(isinstance(value, dict | list) for value in rest["enum"]):
        kept |= _take(rest, "enum")
    if not isinstance(rest.get("const"), dict | list):
        kept |= _take(rest, "const")
    declared = rest.pop("type", None)
    literal = "enum" in kept or "const" in kept
    if combined := _take(rest, "anyOf", "oneOf", "allOf"):
        keyword, parts = next(iter(combined.items()))
        kept["allOf" if keyword == "allOf" else "anyOf"] = [_anthropic_subset(part) for part in parts]
    elif not literal:
        if declared is None:
            raise ValueError("The schema has no type.")
        kept["type"] = declared
    kept |= _take(rest, "description", "title")
    if not literal:
        kept |= _take_for_types(rest, declared if isinstance(declared, list) else [declared])
    if rest:
        hints = "{" + ", ".join(f"{keyword}: {value}" for keyword, value in rest.items()) + "}"
        kept["description"] = f"{kept['description']}\n\n{hints}" if "description" in kept else hints
    return kept


def _take_for_types(rest: dict[str, Any], types: list[Any]) -> dict[str, Any]:
    """Remove from `rest`, and return, the keywords that Anthropic supports for these types."""
    kept: dict[str, Any] = {}
    if "object" in types:
        properties = {name: _anthropic_subset(part) for name, part in rest.pop("properties", {}).items()}
        rest.pop("additionalProperties", None)
        kept = {"properties": properties, "additionalProperties": False, **_take(rest, "required")}
    # An unsupported value is put back last, where the SDK lists it in the description.
    if "string" in types and "format" in rest:
        (kept if rest["format"] in _ANTHROPIC_FORMATS else rest).update(_take(rest, "format"))
    if "array" in types and "items" in rest:
        kept["items"] = _anthropic_subset(rest.pop("items"))
    if "array" in types and "minItems" in rest:
        (kept if rest["minItems"] in (0, 1) else rest).update(_take(rest, "minItems"))
    return kept


def _take(source: dict[str, Any], *keywords: str) -> dict[str, Any]:
    return {keyword: source.pop(keyword) for keyword in keywords if keyword in source}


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
