"""The web application: assembly, routing, request checks and error replies."""
