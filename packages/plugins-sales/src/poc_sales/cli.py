"""The options and checks that `poc import`, `poc mine`, `poc fit` and `poc calibrate` share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Option

from poc import BadInput

AsJson = Annotated[bool, Option("--json", help="Print only JSON.")]
Reader = Annotated[
    str | None, Option(metavar="words|local|P/M", help="What reads text. Short for --option reader=...")
]
Domain = Annotated[
    str | None, Option(metavar="NAME|FILE", help="A domain pack or a domain.toml. Default: the pack's.")
]
Encoding = Annotated[str, Option(help="The encoding of CSV and TSV files.")]


def refuse_existing(*paths: Path) -> None:
    for path in paths:
        if path.exists():
            raise BadInput(f"{path} exists. Choose another --out, or pass --overwrite.")


def format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
