"""The four members: what they care about, what they say, and how they vote."""
