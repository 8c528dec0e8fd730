"""Times `poc import`, start-up included, on generated exports or on your own, and beside the release.

The messages are random walks over the word pairs of the bundled chats and reader examples, with drawn
figures, typing errors and contact details. Their variety is printed, to compare with that of a real export.
The target is 100,000 messages in a third of the release's time.
"""

from __future__ import annotations

import argparse
import csv
import json
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from poc_sales.packs import SCENARIO_FILE
from poc_sales.reading import questions

MESSAGES_A_CHAT = 20
TYPING_ERRORS = 0.03
EXAMPLES = {"outbound": ("answer", "claim", "manner"), "inbound": ("objection", "reply")}
SAMPLE = 10_000
"""Variety falls as a corpus grows, so it is also given for this many messages."""


def word_pairs(texts: Iterable[str]) -> dict[str, list[str]]:
    """The words that follow each word. The empty word starts and ends a message."""
    following = defaultdict(list)
    for text in texts:
        for word, after in pairwise(["", *text.split(), ""]):
            following[word].append(after)
    return following


def bundled_texts(side: str) -> Iterator[str]:
    for scenario in json.loads(SCENARIO_FILE.read_text("utf-8")):
        yield from (m["text"] for m in scenario["seed_messages"] if m["direction"] == side)
    for name in EXAMPLES[side]:
        with Path(questions.__file__).with_name(f"{name}.csv").open(encoding="utf-8") as file:
            yield from (row["text"] for row in csv.DictReader(file))


def message(following: dict[str, list[str]], luck: random.Random) -> str:
    words, word = list[str](), ""
    while word := luck.choice(following[word]):
        typed = re.sub(r"\d[\d,]*\d", lambda found: str(luck.randrange(10 ** min(4, len(found[0])))), word)
        if typed.isalpha() and luck.random() < TYPING_ERRORS:
            at = luck.randrange(len(typed))
            typed = typed[:at] + luck.choice("abcdefghijklmnopqrstuvwxyz") + typed[at + 1 :]
        words.append(typed.replace("'", "’") if luck.random() < 0.2 else typed)
    number = luck.randrange(10_000)
    contact = luck.choices(["", f" Call 555-201-{number:04}.", f" pat{number}@example.com"], [96, 2, 2])[0]
    return " ".join(words) + contact if len(words) > 3 else message(following, luck)


def generate(count: int, export: Path) -> None:
    luck = random.Random(0)
    following = {side: word_pairs(bundled_texts(side)) for side in EXAMPLES}
    with export.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["conversation_id", "timestamp", "direction", "text", "outcome"])
        for number in range(count):
            chat, side = number // MESSAGES_A_CHAT, ("outbound", "inbound")[number % 2]
            sent = datetime(2025, 1, 1) + timedelta(minutes=number)
            writer.writerow(
                [f"c{chat}", sent, side, message(following[side], luck), ("won", "lost")[chat % 2]]
            )


def variety(texts: list[str]) -> str:
    sentences = [part for text in texts for part in re.split(r"(?<=[.?!])\s+", text)]
    words = {word for text in texts for word in re.findall(r"[^\W\d]+", text.lower())}
    return (
        f"{len(texts):,} messages of {statistics.mean(map(len, texts)):.0f} characters, with "
        f"{len(words):,} words. Distinct: {len(set(texts)) / len(texts):.0%} of messages, "
        f"{len(set(sentences)) / len(sentences):.0%} of sentences"
    )


def timed(python: str, export: Path, out: Path) -> tuple[float, dict[str, Any]]:
    """Seconds of CPU, and the command's summary."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [python, "-m", "poc", "import", str(export), "--out", str(out), "--overwrite", "--json"]
    summary = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, summary


def measure(export: Path, folder: Path, pythons: dict[str, str], rounds: int) -> None:
    """The versions take turns, so that a busy machine slows them alike."""
    seconds: dict[str, list[float]] = defaultdict(list)
    summaries = {}
    for _ in range(rounds):
        for name, python in pythons.items():
            cpu, summaries[name] = timed(python, export, folder / name / "pack")
            seconds[name].append(cpu)
    packs = {name: json.loads((folder / name / "pack/scenarios.json").read_bytes()) for name in pythons}
    texts = [message["text"] for scenario in packs["now"] for message in scenario["seed_messages"]]
    for sample in [texts[:SAMPLE], texts] if len(texts) > SAMPLE else [texts]:
        print(variety(sample))
    for name, spent in seconds.items():
        left_out = summaries[name]["left_out"] or "nothing"
        print(f"  {name:<8} {min(spent):5.2f} to {max(spent):5.2f} s of CPU; left out: {left_out}")
    if "release" in pythons:
        ratios = [old / new for old, new in zip(seconds["release"], seconds["now"], strict=True)]
        print(f"  {statistics.median(ratios):.1f} times as fast ({min(ratios):.1f} to {max(ratios):.1f})")
        print(f"  scenarios that differ from the release's: {differences(packs['release'], packs['now'])}")
        said = {name: [str(one["masked"]), *one["warnings"]] for name, one in summaries.items()}
        for name, other in (("now", "release"), ("release", "now")):
            for line in (line for line in said[name] if line not in said[other]):
                print(f"  only {name}: {line[:100]}")


def differences(old: list[dict[str, Any]], new: list[dict[str, Any]]) -> str:
    if len(old) != len(new):
        return f"there are {len(new):,}, against {len(old):,}"
    pairs = list(zip(old, new, strict=True))
    fields = sorted({field for scenario in (*old, *new) for field in scenario})
    counts = {field: sum(a.get(field) != b.get(field) for a, b in pairs) for field in fields}
    return ", ".join(f"{count:,} in {field}" for field, count in counts.items() if count) or "none"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time poc import.")
    parser.add_argument("exports", nargs="*", default=["100000"], help="Numbers of messages, or files.")
    parser.add_argument("--release", metavar="PYTHON", help="An interpreter that has release 0.1.0.")
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    pythons = {"now": sys.executable} | ({"release": asked.release} if asked.release else {})
    with tempfile.TemporaryDirectory() as folder:
        for given in asked.exports:
            export = Path(folder, "export.csv") if given.isdigit() else Path(given)
            if given.isdigit():
                generate(int(given), export)
            measure(export, Path(folder), pythons, asked.rounds)


if __name__ == "__main__":
    main()
