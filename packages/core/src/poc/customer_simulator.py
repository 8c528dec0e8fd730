"""The sales customer and its text detectors."""

from poc.facades import from_sales

__getattr__ = from_sales(
    __name__,
    "CustomerSimulator",
    "detect_agent_graceful_close",
    "detect_agent_refusal",
    "detect_close_signal",
    "detect_decline",
)
