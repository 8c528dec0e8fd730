"""Batch jobs. Each runs in a process of its own, and keeps its status and its report in the store."""
