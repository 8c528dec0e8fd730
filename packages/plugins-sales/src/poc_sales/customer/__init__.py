"""The simulated customer: its hidden state (`mind`), and replies written by rules or by a model."""
