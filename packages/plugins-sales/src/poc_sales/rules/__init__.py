"""The rules of a sales conversation: the simulator, its state, views, terms and options."""
