"""News feeds and language models for served sessions."""
