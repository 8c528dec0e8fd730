"""BoardSim's environment variables."""

from poc.settings import EnvSettings


class BoardSettings(EnvSettings):
    boardsim_encoder: str | None = None
    """POC_BOARDSIM_ENCODER: a folder with the semantic reader's model. Unset, the model is downloaded."""
