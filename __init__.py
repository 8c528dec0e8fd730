"""`openenv push` requires this file and `client.py` beside `openenv.yaml`. The code is under `packages/`."""
