"""The stages of the `strategist` engine."""
