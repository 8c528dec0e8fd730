"""The tool with which a model makes an entity's move."""

from __future__ import annotations

from typing import Any, ClassVar

from pydantic import JsonValue

from poc import WorldTool
from poc_trenches.view import TrenchesView


class EmitAction(WorldTool, extra="ignore"):
    """Make this turn's move."""

    changes_world: ClassVar[bool] = True
    ends_turn: ClassVar[bool] = True

    type: str
    target: str | None = None
    summary: str = ""
    prediction: JsonValue = None

    @classmethod
    def parameters(cls, view: TrenchesView) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "type": {"type": "string", "enum": list(view.actions)},
            "target": {"type": ["string", "null"], "description": "Another entity's id, or null."},
            "summary": {"type": "string"},
        }
        if view.history:
            fields["prediction"] = {"type": "object", "description": "As the rules describe it."}
        return {"type": "object", "properties": fields, "required": ["type"]}
