"""Writes a new plugin package from templates, for `poc new`."""
