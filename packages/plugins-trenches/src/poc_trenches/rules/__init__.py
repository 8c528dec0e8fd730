"""The rules. `step` plays a turn by calling the other modules in order."""
