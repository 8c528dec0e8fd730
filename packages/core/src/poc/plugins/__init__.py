"""Plugin discovery: the hooks, the manager that calls them, and catalogs of what they return."""

from poc.plugins.manager import using

__all__ = ["using"]
