"""The share of headlines that move tension the right way, against the same turn without them.

python perf/trenches_headlines.py FILE --reader local

FILE is JSON: {"raises": [...], "calms": [...], "unrelated": [...]}. Unrelated news must change nothing.
"""

import argparse
import asyncio
import json
from collections import Counter
from pathlib import Path

import poc

LABELS = ("raises", "calms", "unrelated")
AT_ONCE = 16


async def effect_of(headline: str, start: poc.Episode) -> str:
    """Both turns have the same moves, so only the headline can make a difference."""
    moves = {seat: start.suggest(seat, "heuristic") for seat in start.to_move}
    quiet, told = start.fork(), start.fork()
    await quiet.astep(moves)
    await told.astep(moves, inputs={"signals": [{"headline": headline}]})
    if told.state == quiet.state:
        return "unrelated"
    change = told.state.levels["tension"] - quiet.state.levels["tension"]
    return "raises" if change > 0 else "calms" if change < 0 else "other"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--reader", default="words")
    parser.add_argument("--theatre", help="a theatre file")
    args = parser.parse_args()
    headlines = json.loads(args.file.read_text(encoding="utf-8"))
    game, room = poc.make("trenches", reader=args.reader, theatre=args.theatre), asyncio.Semaphore(AT_ONCE)

    async def measured(seed: int, headline: str) -> str:
        async with room:
            return await effect_of(headline, game.fork(seed=seed))

    right = total = 0
    for label in LABELS:
        texts = headlines.get(label, [])
        effects = Counter(await asyncio.gather(*(measured(*pair) for pair in enumerate(texts))))
        right, total = right + effects[label], total + len(texts)
        wrong = ", ".join(f"{count} {effect}" for effect, count in effects.most_common() if effect != label)
        print(f"{label:>9}: {effects[label]} of {len(texts)}" + (f" (wrong: {wrong})" if wrong else ""))
    if not total:
        parser.error(f"{args.file} has no headlines under {', '.join(LABELS)}.")
    print(f"{args.reader}: {right} of {total} right ({right / total:.1%})")


if __name__ == "__main__":
    asyncio.run(main())
