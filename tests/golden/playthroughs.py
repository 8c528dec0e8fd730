"""One stored playthrough for each bundled simulator, which holds its rules to their version.

python -m tests.golden.playthroughs            after raising a rules_version
python -m tests.golden.playthroughs --force    for a version that has not been released
"""

import argparse
import json
import sys
from pathlib import Path

import poc
from poc.conformance.values import difference
from poc.episodes.create import seat_players
from poc.episodes.episode import Episode
from poc.game.simulator import SIMULATORS

FOLDER = Path(__file__).parent
BUNDLED = ("sales", "boardsim", "trenches")
MOST_TURNS = 40
_SEEDS = range(20)
_DIGITS = 9


def path_of(name):
    return FOLDER / f"{name}.json"


def play(name):
    """The longest of a few episodes, with random and sensible moves in turn, so that many rules show."""
    return max((_played(name, seed) for seed in _SEEDS), key=lambda episode: episode.turn).record()


def _played(name, seed):
    episode = poc.make(name, seed=seed)
    while not episode.done and episode.turn < MOST_TURNS:
        policies = ("heuristic", "random", "heuristic")
        seats = enumerate(episode.to_move, episode.turn)
        episode.step({seat: episode.suggest(seat, policies[n % 3]) for n, seat in seats})
    return episode


def departure(stored):
    """Where today's rules, given the stored moves and inputs, first do otherwise. Policies play no part."""
    simulator = SIMULATORS.get(stored.simulator)(**stored.options)
    episode = Episode(simulator, stored.scenario, stored.seed, seat_players(simulator, {}))
    for turn in stored.turns:
        try:
            episode.commit(*episode.current.after_recorded(simulator, turn))
        except poc.BadInput as error:
            return f"turn {episode.turn + 1}: {error}"
    return difference(*map(_comparable, (stored, episode.record())), "record")


def _comparable(record):
    """A new option with a default is no change of rules, nor is another platform's last digit."""
    text = record.model_dump_json(exclude={"options"})
    return json.loads(text, parse_float=lambda number: round(float(number), _DIGITS))


def read(name):
    return poc.Record.model_validate_json(path_of(name).read_bytes())


def write(name, record):
    """A line for each turn, so that a diff shows where a game changed."""
    fields = record.model_dump(mode="json", exclude_defaults=True) | {"format_version": record.format_version}
    turns = ",\n".join(json.dumps(turn) for turn in fields.pop("turns"))
    path_of(name).write_text(f'{json.dumps(fields)[:-1]}, "turns": [\n{turns}\n]}}\n', encoding="utf-8")


def refresh(name, force=False):
    """What was done, or SystemExit if the rules changed and their version did not."""
    if not force and path_of(name).exists():
        stored = read(name)
        if stored.rules_version == SIMULATORS.get(name).rules_version:
            if found := departure(stored):
                sys.exit(f"{name} plays differently ({found}). Raise its rules_version, or pass --force.")
            return f"{name}: unchanged"
    write(name, play(name))
    return f"{name}: written"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--force", action="store_true")
    parser.add_argument("names", nargs="*", default=BUNDLED, metavar="SIMULATOR")
    asked = parser.parse_args()
    for simulator in asked.names:
        print(refresh(simulator, asked.force))
