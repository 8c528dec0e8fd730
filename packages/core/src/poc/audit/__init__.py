"""`poc audit`: can a simulator's reward be had without playing well? See docs/audit.md."""
