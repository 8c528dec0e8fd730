"""The `poc fit` command."""

from __future__ import annotations

import asyncio
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from poc import BadInput
from poc.cli import print_json, say, simulator_options
from poc_sales.cli import AsJson, Domain, Reader, format_counts, refuse_existing


def fit(
    target: Annotated[str, Argument(metavar="PACK", help="A pack or scenario file with real outcomes.")],
    out: Annotated[Path, Option(metavar="FILE", help="The profile to write.")] = Path("buyers.toml"),
    reader: Reader = None,
    domain: Domain = None,
    seed: Annotated[int, Option(help="Seeds the replays and the intervals.")] = 0,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a profile that is already there.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Estimate the simulated customer's numbers from conversations with outcomes."""
    from poc_sales.calibration.conversations import load_conversations
    from poc_sales.customer.profile import Profile
    from poc_sales.fitting.evidence import gather_evidence
    from poc_sales.fitting.procedure import fit_profile, numbers_of, write_profile

    if out.suffix.lower() != ".toml":
        raise BadInput(f"A profile is a TOML file, so end its name with .toml, not {out.name!r}.")
    if not overwrite:
        refuse_existing(out)
    pack = load_conversations(target, simulator_options(None, reader=reader, domain=domain))

    async def fitted() -> Profile:
        return await fit_profile(pack.simulator, await gather_evidence(pack.simulator, pack.usable), seed)

    profile, count = asyncio.run(fitted()), len(pack.usable)
    write_profile(profile, out, count)
    numbers = {
        name: {"value": v, "ci": profile.intervals.get(name)} for name, v in numbers_of(profile).items()
    }
    if as_json:
        print_json({"profile": str(out), "n": count, "numbers": numbers, "left_out": dict(pack.left_out)})
        return
    say(f"Wrote {out}, fitted on {count:,} conversations. It explains each number.")
    for name, value in numbers_of(profile).items():
        ci = profile.intervals.get(name)
        spread = (
            f"95%: {ci[0]:.2f} to {ci[1]:.2f}" if ci else "the default: the conversations show too little"
        )
        say(f"  {name:<30} {value:6.2f}  ({spread})")
    if pack.left_out:
        say(f"Left out: {format_counts(pack.left_out)}")
    say("Next: " + shlex.join(["poc", "calibrate", target, "--option", f"profile={out}"]))
