"""The database: episodes, documents, event logs and leases."""
