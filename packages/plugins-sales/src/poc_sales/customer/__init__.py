"""The simulated customer: a hidden mind, and a rule voice or a model voice."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from poc_sales.customer.standalone import CustomerSimulator

__all__ = ["CustomerSimulator"]


def __getattr__(name: str) -> Any:
    # It is built on the simulator's state, which imports this package.
    if name != "CustomerSimulator":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from poc_sales.customer.standalone import CustomerSimulator

    return CustomerSimulator
