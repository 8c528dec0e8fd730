"""The simulated customer: a hidden mind, and a rule voice or a model voice."""
