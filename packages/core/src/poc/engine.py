"""The engine protocol and the bundled sales engines."""

from poc.agents.engine import Engine as Engine
from poc.facades import from_sales

__getattr__ = from_sales(__name__, "BaselineEngine", "PlannerEngine", "StrategistEngine")
