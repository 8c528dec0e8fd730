"""The bundled domain packs."""
