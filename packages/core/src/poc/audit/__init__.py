"""`poc audit`: tests whether a simulator's reward can be earned without playing well."""
