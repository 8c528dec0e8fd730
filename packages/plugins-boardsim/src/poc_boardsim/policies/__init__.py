"""BoardSim's built-in players."""

from poc import Policy
from poc_boardsim.policies import honest, oracle

POLICIES = {
    "random": Policy(honest.random, "Any option, with no pitch."),
    "majority": Policy(honest.majority, "The option with the most weight behind it, with no pitch."),
    "heuristic": Policy(honest.heuristic, "The best forecast, with true claims aimed at the dissenters."),
    "oracle": Policy(oracle.oracle, "Plays each option out on the true state.", privileged=True),
}
