"""Batch jobs. Each runs in a process of its own, and keeps its episodes in a results folder."""
