"""What the addressed member makes of each labelled pitch, with each reader.

    python perf/boardsim_readers.py ../shared/data/pitches.json [READER ...]

Each pitch is made in the competitor event of 50 worlds. A pitch "lands" when it scores with its addressee.
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import poc
from poc.files import read_data
from poc_boardsim.tuning import TUNING


def score(pitch: dict[str, str], reader: str, seed: int) -> float:
    game = poc.make("boardsim", seed=seed, opening="new_competitor", reader=reader)
    game.step({"ceo": {"decision": pitch["decision"], "coalition_pitch": pitch["text"]}})
    return float(game.state.history[0].pitch_scores[list(TUNING.roles).index(pitch["addressed_to"])])


if __name__ == "__main__":
    pitches = read_data(Path(sys.argv[1]))
    for reader in sys.argv[2:] or ["lexical", "semantic"]:
        scores = defaultdict(list)
        for pitch in pitches:
            scores[pitch["kind"]].append(fmean(score(pitch, reader, seed) for seed in range(50)))
        for kind, means in scores.items():
            landed = sum(mean > 0.05 for mean in means)
            print(f"{reader:9} {kind:13} mean score {fmean(means):6.3f}, {landed} of {len(means)} land")
