"""Text detectors for the end of a sale."""

from poc_sales.reading.detectors import (
    detect_agent_graceful_close,
    detect_agent_refusal,
    detect_close_signal,
    detect_decline,
)

__all__ = ["detect_agent_graceful_close", "detect_agent_refusal", "detect_close_signal", "detect_decline"]
