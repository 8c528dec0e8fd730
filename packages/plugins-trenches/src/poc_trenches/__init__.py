"""The Trenches simulator for Strategist: six actors in a fog-of-war crisis."""
