"""BoardSim: steer a startup through ten decisions, each of which needs the board's vote.

Play it with `poc.make("boardsim")`. This package exports only what a pitch reader needs.
"""

from poc_boardsim.reading.pitch_readers import Reader, register_reader
from poc_boardsim.topics import TOPICS, Claim

__all__ = ["TOPICS", "Claim", "Reader", "register_reader"]
