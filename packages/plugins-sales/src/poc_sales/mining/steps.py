"""Labels each turn of a conversation with the customer's state and the agent's move."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from poc import BadInput, Record
from poc.files import Content
from poc_sales.engines.graph import bundled_graph
from poc_sales.engines.situation import PRICE_CUTS, SalesSituation
from poc_sales.engines.state import estimate
from poc_sales.engines.strategist.profile import profile_of
from poc_sales.importing.privacy import masked_chat
from poc_sales.leaks import public_id
from poc_sales.precedents.cases import OTHER, Case, Identity, Step, cohort_of
from poc_sales.reading.detectors import detect_agent_graceful_close
from poc_sales.reading.message import read_message
from poc_sales.rules.state import recording_of
from poc_sales.rules.view import AGENT, CUSTOMER, Line
from poc_sales.scenario import Scenario

MOST_LINES = 200
_KEPT_CHARS = 600


class _Moves(Content):
    by_answer: dict[str, str]


_BY_ANSWER = _Moves.beside(__file__).by_answer


def case_of_scenario(row: Mapping[str, Any]) -> Case | None:
    """A case from a scenario's whole recording. None if its outcome is unknown."""
    scenario = Scenario.model_validate(row)
    if scenario.real_outcome is None:
        return None
    return _case(scenario, recording_of(scenario), scenario.real_outcome == "won", 0, {})


def case_of_record(record: Record) -> Case | None:
    """A case from an episode's turns, without the opening. None if the episode did not finish."""
    if record.simulator != "sales":
        raise BadInput(f"It is an episode of {record.simulator}, and only sales episodes can be mined.")
    if AGENT not in record.outcomes:
        return None
    lines = [Line(str(event.seat), event.text) for event in record.opening if event.kind == "message"]
    opening, declared = len(lines), {}
    for turn in record.turns:
        for seat, move in turn.moves.items():
            if seat == AGENT:
                declared[len(lines)] = str(turn.notes.get(seat, {}).get("meta", {}).get("primary_strategy"))
            lines.append(Line(seat, move["text"]))
    scenario = Scenario.model_validate(record.scenario)
    return _case(scenario, lines, bool(record.outcomes[AGENT].won), opening, declared)


def identity_of(row: Scenario | Mapping[str, Any]) -> Identity:
    scenario = Scenario.model_validate(row)
    return Identity.of(public_id(scenario.opp_id), recording_of(scenario))


def _case(
    scenario: Scenario, lines: Sequence[Line], won: bool, start: int, declared: Mapping[int, str]
) -> Case:
    """Build a case from the lines after `start`. `declared` maps a line's index to its engine's move."""
    meta = {**scenario.persona, "anchors": scenario.anchors}
    spoken = [(n, line) for n, line in enumerate(lines[:MOST_LINES]) if line.text.strip()]
    texts = masked_chat((line.role == AGENT, line.text) for _, line in spoken)
    history = [{"role": line.role, "text": text} for (_, line), text in zip(spoken, texts, strict=True)]
    whole = SalesSituation.of(meta, history, "")
    played = [n >= start for n, _ in spoken]
    steps, previous = [], None
    for first, last in _turns(whole, played):
        before = whole.until(first)
        state, said = estimate(before), "\n".join(line.text for line in whole.lines[first:last])
        move = declared.get(spoken[first][0], "")
        if move not in bundled_graph().moves:
            earlier = len(before.haggling.moves)
            move = _move_of(said, state, whole.haggling.moves[earlier : earlier + last - first])
        if played[first]:
            heard = "\n".join(before.unanswered)
            steps.append(Step(state, previous, move, heard[-_KEPT_CHARS:], said[:_KEPT_CHARS]))
        previous = move
    return Case(identity_of(scenario), cohort_of(profile_of(whole).persona), won, tuple(steps))


def _turns(situation: SalesSituation, played: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """Where each run of the agent's messages starts and stops.

    One that follows the customer's last word cannot have moved them, and often gives the outcome away.
    """
    lines = situation.lines
    end = max((n for n, line in enumerate(lines) if line.role == CUSTOMER), default=0)
    for (role, _), run in groupby(range(end), key=lambda n: (lines[n].role, played[n])):
        if role == AGENT:
            numbers = list(run)
            yield numbers[0], numbers[-1] + 1


def _move_of(said: str, state: str, cued: Sequence[str | None]) -> str:
    """Classify an agent's message: by a price cut, else by cue words, else by the argument it makes."""
    known = [move for move in cued if move and (move != "open" or state == "new")]
    if known:
        return next((move for move in known if move in PRICE_CUTS), known[0])
    if state in ("new", "silent"):
        return "open" if state == "new" else "follow_up"
    reading = read_message(said)
    if "instalments" in reading.manner:
        return "offer_instalments"
    if "closes" in reading.manner:
        return "ask_close"
    if state == "asking":
        return "answer_question"
    if reading.answers:
        return _BY_ANSWER.get(max(reading.answers, key=reading.answers.__getitem__), OTHER)
    if "asks" in reading.manner:
        return "ask_concern"
    return "bow_out" if detect_agent_graceful_close(said) else OTHER
