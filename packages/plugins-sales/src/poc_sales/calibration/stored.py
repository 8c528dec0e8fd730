"""`calibration.json`: what `poc calibrate` found, kept in the pack for its reports to show."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from poc import BadInput
from poc.errors import describe_invalid
from poc.files import read_json_values, replacing
from poc_sales.calibration.scores import CalibrationModel, CustomerScore, Detectors, NextMove
from poc_sales.customer.profile import DEFAULT
from poc_sales.precedents.cases import digest
from poc_sales.rules.options import TEMPLATES
from poc_sales.rules.simulator import SalesSimulator

FILE = "calibration.json"
CALIBRATION_FORMAT = 1


class CalibrationKey(CalibrationModel):
    """The customer, reader, rules and scenarios that were calibrated. The figures apply only to these."""

    customer: str
    hard_customer: bool
    domain: str
    rules_version: str
    scenarios: str
    """A hash of the scenarios."""
    reader: str = "words"
    reader_version: str = ""
    voice: str = TEMPLATES
    profile: str = DEFAULT
    """A bundled profile's name, or a hash of a file's numbers."""

    @classmethod
    def of(cls, simulator: SalesSimulator, scenarios: Sequence[Mapping[str, Any]]) -> CalibrationKey:
        options, profile = simulator.options, simulator.options.profile
        return cls(
            customer=options.customer,
            hard_customer=options.hard_customer,
            domain=options.domain_name,
            rules_version=simulator.rules_version,
            scenarios=digest(json.dumps(list(scenarios), sort_keys=True)),
            reader=options.reader,
            reader_version=simulator.chosen_reader.version,
            voice=options.voice,
            profile=profile if isinstance(profile, str) else digest(profile.model_dump_json())[:8],
        )

    @property
    def who(self) -> str:
        hard = ", hard" if self.hard_customer else ""
        voice = "" if self.voice == TEMPLATES else f", worded by {self.voice}"
        profile = "" if self.profile == DEFAULT else f", profile {self.profile}"
        return f"{self.customer}{hard}{voice}{profile}, {self.domain} domain, read by {self.reader}"


class Calibration(CalibrationModel):
    setup: CalibrationKey
    seed: int
    repeats: int
    folds: int | None = None
    """The number of folds, if the profile was fitted on these conversations and so cross-validated."""
    customer: CustomerScore
    next_move: NextMove | None = None
    detectors: Detectors

    def in_words(self) -> str:
        score = self.customer
        auc = "" if score.auc is None else f" AUC {score.auc:.2f}, where 0.50 is chance."
        if self.next_move and self.next_move.auc is not None:
            auc += f" On whether an offer is taken, AUC {self.next_move.auc:.2f}."
        is_poor = score.agreement <= score.majority_baseline
        verdict = (
            " It does no better than that guess, so do not read its wins as real ones." if is_poor else ""
        )
        return (
            f"Calibration: on {score.n:,} real conversations the simulated customer ({self.setup.who}) "
            f"reached the real outcome in {score.agreement:.0%}, against {score.majority_baseline:.0%} "
            f"for always guessing the commoner one.{verdict}{auc} "
            f"It said yes in {score.simulated_win_rate:.0%} and people in {score.real_win_rate:.0%}."
        )


class _File(CalibrationModel):
    format_version: int = Field(CALIBRATION_FORMAT, ge=1, le=CALIBRATION_FORMAT)
    calibrations: list[Calibration] = Field(default_factory=list)


def calibrations_in(folder: Path) -> list[Calibration]:
    path = folder / FILE
    if not path.exists():
        return []
    content = next(iter(read_json_values(path)), None)
    version = content.get("format_version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > CALIBRATION_FORMAT:
        raise BadInput(f"{path} has format {version}. Upgrade Strategist to read it.")
    try:
        return _File.model_validate(content).calibrations
    except ValidationError as error:
        raise BadInput(
            f"{path} is damaged ({describe_invalid(error)}). Delete it and calibrate again."
        ) from None


def save(folder: Path, calibration: Calibration) -> Path:
    """Store a calibration in the pack, replacing any earlier one of the same customer and reader."""
    others = [old for old in calibrations_in(folder) if old.setup.who != calibration.setup.who]
    with replacing(folder / FILE) as partial:
        partial.write_text(
            _File(calibrations=[*others, calibration]).model_dump_json(indent=1) + "\n", "utf-8"
        )
    return folder / FILE


def notes_on(
    pack: Mapping[str, Any], scenarios: Sequence[Mapping[str, Any]], simulator: SalesSimulator
) -> list[str]:
    """The report's notes on how well this customer is calibrated for this pack."""
    try:
        stored = calibrations_in(Path(pack["_dir"])) if "_dir" in pack else []
    except BadInput as error:
        return [f"Calibration: {error}"]
    if not stored:
        return []
    setup = CalibrationKey.of(simulator, scenarios)
    for calibration in stored:
        if calibration.setup == setup:
            return [calibration.in_words()]
        if calibration.setup.who == setup.who:
            return [
                "Calibration: the scenarios, the rules or the reader have changed since. "
                "Run `poc calibrate` again."
            ]
    others = "; ".join(calibration.setup.who for calibration in stored)
    return [f"Calibration: this customer ({setup.who}) has none on this pack. Another has ({others})."]
