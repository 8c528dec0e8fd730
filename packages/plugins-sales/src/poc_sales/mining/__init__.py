"""From won and lost conversations to a procedure graph and a precedent store."""
