"""The `poc calibrate` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Exit, Option

from poc import BadInput
from poc.cli import print_json, say, simulator_options
from poc.files import replacing
from poc_sales.cli import AsJson, Domain, Encoding, Reader, format_counts

_EXIT_EPISODES_ERRORED = 3
_CUSTOMER = """\
The customer ({who}), on {n:,} conversations
  Outcome agreement  {agreement:.1%}; always guessing the commoner outcome gives {majority_baseline:.1%}
  AUC                {auc}; chance is 0.50
  Optimism bias      {points:+.1f} points: it said yes in {simulated_win_rate:.0%}, people {real_win_rate:.0%}
  Final price        {price} of the list price; people paid {real_price}
  Length             {simulated_turns:.1f} turns; the real chats took {real_turns:.1f}
  Reply length       {simulated_reply_words:g} words; people wrote {real_reply_words:g}"""
_NEXT_MOVE = """\
Its next move, on {n:,} real offers above the customer's own bid
  AUC                {auc}
  Brier score        {brier:.3f}; lower is better, and a constant guess scores {brier_baseline:.3f}"""
_CROSSED = (
    "This customer's numbers were fitted on these conversations. So each of {} parts was scored with numbers "
    "fitted afresh on the others."
)


def calibrate(
    target: Annotated[
        str | None, Argument(metavar="[PACK]", help="A pack or scenario file with real outcomes.")
    ] = None,
    customer: Annotated[
        str | None, Option(metavar="rules|P/M", help="Short for --option customer=...")
    ] = None,
    voice: Annotated[str | None, Option(metavar="P/M", help="Short for --option voice=...")] = None,
    reader: Reader = None,
    domain: Domain = None,
    options: Annotated[
        list[str] | None, Option("--option", metavar="NAME=VALUE", help="A simulator option; repeatable.")
    ] = None,
    repeats: Annotated[
        int | None,
        Option(min=1, max=100, help="Replays of each conversation. Default: 5, or 1 with a model."),
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, help="Use a random sample of this many conversations.")
    ] = None,
    seed: Annotated[int, Option(help="Seeds the sample and the simulated customer.")] = 0,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE.svg", help="The reliability plot. Default: calibration.svg in the pack."),
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Score the detectors on these labelled messages.")
    ] = None,
    text: Annotated[str | None, Option(metavar="COLUMN", help="The messages' column in --labels.")] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="The labels' column in --labels.")] = None,
    close: Annotated[list[str] | None, Option(metavar="LABEL", help="Marks a close; repeatable.")] = None,
    decline: Annotated[list[str] | None, Option(metavar="LABEL", help="Marks a decline; repeatable.")] = None,
    encoding: Encoding = "utf-8-sig",
    as_json: AsJson = False,
) -> None:
    """Measure the simulated customer and the detectors against real people."""
    from poc.scenarios import resolve_target
    from poc_sales.calibration.conversations import check_reader
    from poc_sales.calibration.detectors import on_messages
    from poc_sales.calibration.procedure import calibrate_pack
    from poc_sales.calibration.reliability import as_svg
    from poc_sales.calibration.stored import save
    from poc_sales.rules.simulator import SalesSimulator

    if not (target or labels):
        raise BadInput("Name a pack with real outcomes, or labelled messages with --labels FILE.")
    if not labels and (text or label or close or decline):
        raise BadInput("--text, --label, --close and --decline describe a file. Name it with --labels FILE.")
    given = simulator_options(options, customer, reader, voice=voice, domain=domain)
    found: dict[str, Any] = {}
    if labels:
        simulator = cast("SalesSimulator", resolve_target(target or "sales", "sales", given).simulator)
        columns = {field: column for field, column in (("text", text), ("label", label)) if column}
        check_reader(simulator)
        found["labels"] = on_messages(
            labels, simulator, columns, close or (), decline or (), encoding
        ).model_dump()
    if target:
        calibration, folder, left_out, failures = calibrate_pack(
            target, given, seed=seed, repeats=repeats, limit=limit
        )
        found |= calibration.model_dump() | {"left_out": dict(left_out), "failures": sorted(set(failures))}
    if as_json:
        print_json(found)
    else:
        _print(found, calibration.setup.who if target else "")
    if target and calibration.setup.profile == "default":
        say(f"The default customer is not fitted to these people. To fit one: poc fit {target}", aside=True)
    if target and folder:
        say(f"Wrote {save(folder, calibration)}. Reports on this pack now show it.", aside=True)
    plot = plot or (folder / "calibration.svg" if target and folder else None)
    if target and plot and calibration.next_move and calibration.next_move.n:
        with replacing(plot) as partial:
            partial.write_text(as_svg(calibration.next_move.reliability), "utf-8")
        say(f"Wrote the reliability plot to {plot}.", aside=True)
    if found.get("failures"):
        raise Exit(_EXIT_EPISODES_ERRORED)


def _print(found: dict[str, Any], who: str) -> None:
    from poc_sales.calibration.reliability import as_text
    from poc_sales.calibration.scores import Bin

    if score := found.get("customer"):
        shown = {
            "auc": _figure(score["auc"], score["auc_ci"]),
            "points": 100 * score["optimism_bias"],
            "who": who,
            "price": _share(score["simulated_final_price"]),
            "real_price": _share(score["real_final_price"]),
        }
        for line in _CUSTOMER.format_map(score | shown).splitlines():
            say(line)
    if (moves := found.get("next_move")) and moves["n"]:
        table = _NEXT_MOVE.format_map(moves | {"auc": _figure(moves["auc"], moves["auc_ci"])}).splitlines()
        for line in table + as_text([Bin(**point) for point in moves["reliability"]]):
            say(line)
    if found.get("folds"):
        say(_CROSSED.format(found["folds"]))
    for key, title in (
        ("detectors", "the customer's last yes or no against the outcome"),
        ("labels", "on labelled messages"),
    ):
        if key in found:
            say(f"The detectors, {title}")
            for name, of in found[key].items():
                say(
                    f"  {name.title():<8} balanced accuracy {_figure(of['balanced_accuracy'], of['ci'])}, "
                    f"recall {_figure(of['recall'])} of {of['positives']:,}, "
                    f"specificity {_figure(of['specificity'])} of {of['negatives']:,}"
                )
    if found.get("left_out"):
        say("Left out: " + format_counts(found["left_out"]))
    if found.get("failures"):
        say(
            f"{found['customer']['errors']:,} conversations failed and are left out: {found['failures'][0]}",
            "red",
        )


def _share(value: float | None) -> str:
    return "an unknown share" if value is None else f"{value:.0%}"


def _figure(value: float | None, ci: tuple[float, float] | None = None) -> str:
    if value is None:
        return "undefined"
    return f"{value:.2f}" + (f" (95%: {ci[0]:.2f} to {ci[1]:.2f})" if ci else "")
