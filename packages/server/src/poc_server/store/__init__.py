"""Everything that outlives a process: episodes, documents, event logs and leases."""
