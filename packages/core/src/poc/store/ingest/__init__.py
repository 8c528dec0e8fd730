"""`poc ingest`: reads finished transcripts from other tools, and stores them as one arm's results."""
