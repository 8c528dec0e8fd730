"""Episodes: create one, step it, fork it, replay it, or play it to the end."""
