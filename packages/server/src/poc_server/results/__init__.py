"""The results folders that the server shares with the command line."""
