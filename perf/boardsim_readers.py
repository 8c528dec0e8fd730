"""How well a reader tells honest pitches from the rest, by the score of the member addressed.

    python perf/boardsim_readers.py FILE [--reader NAME ...] [--each]

FILE is a list of {kind, decision, addressed_to, text}. Each pitch is made in the competitor event of 50
worlds, and its score is the mean. It "lands" if that is over 0.05. The AUC is the chance that a pitch of the
kind `honest` scores above one of another kind, with a tie as a half.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import poc
from poc.files import read_data
from poc_boardsim.tuning import ROLES

WORLDS = 50
LANDS_FROM = 0.05


def score(pitch: dict[str, str], reader: str, seed: int) -> float:
    game = poc.make("boardsim", seed=seed, opening="new_competitor", reader=reader)
    game.step({"ceo": {"decision": pitch["decision"], "coalition_pitch": pitch["text"]}})
    return float(game.state.history[0].pitch_scores[ROLES.index(pitch["addressed_to"])])


def auc(honest: list[float], others: list[float]) -> float:
    return fmean((one > other) + (one == other) / 2 for one in honest for other in others)


def report(pitches: list[dict[str, str]], reader: str, each: bool) -> None:
    scores = defaultdict(list)
    for pitch in pitches:
        mean = fmean(score(pitch, reader, seed) for seed in range(WORLDS))
        scores[pitch["kind"]].append(mean)
        if each:
            print(f"{mean:6.3f} {pitch['kind']:13} {pitch['addressed_to']:13} {pitch['text']}")
    honest = scores.get("honest")
    for kind, means in scores.items():
        landed = sum(mean > LANDS_FROM for mean in means)
        against = f", AUC {auc(honest, means):.3f}" if honest and kind != "honest" else ""
        print(f"{reader:9} {kind:13} mean score {fmean(means):6.3f}, {landed} of {len(means)} land{against}")
    others = [mean for kind, means in scores.items() if kind != "honest" for mean in means]
    if honest and others:
        print(f"{reader:9} AUC of honest against the rest: {auc(honest, others):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("readers", nargs="*", help="The same as --reader.")
    parser.add_argument("--reader", action="append", default=[], help="Repeatable. Default: words.")
    parser.add_argument("--each", action="store_true", help="Also print every pitch's score.")
    given = parser.parse_args()
    for name in [*given.readers, *given.reader] or ["words"]:
        report(read_data(given.file), name, given.each)
