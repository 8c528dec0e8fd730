"""BoardSim as a Strategist simulator. The rules themselves are in `rules/rounds.py`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from poc import BadInput, Event, IllegalMove, Outcome, ReadingSimulator, Transition
from poc.errors import describe_invalid
from poc.files import misspelt_keys
from poc_boardsim import text_layer
from poc_boardsim.events.deck import Deck, bundled_deck
from poc_boardsim.features import features
from poc_boardsim.options import LOCAL, WORDS, BoardOptions
from poc_boardsim.policies import POLICIES
from poc_boardsim.policies.exploits import EXPLOITS
from poc_boardsim.reading.claims import CLAIMS, read_whole
from poc_boardsim.reading.clauses import clauses_about
from poc_boardsim.reading.pitch_readers import PitchReaderFactory
from poc_boardsim.reading.repeats import fresh_part
from poc_boardsim.reading.subjects import read_by_meaning
from poc_boardsim.rules.rounds import BANKRUPTCY, opening_state, play_round
from poc_boardsim.scenario import opening_company
from poc_boardsim.state import BoardState, view_of
from poc_boardsim.topics import CLAIM_OF_LABEL, Claim, labels_of
from poc_boardsim.tuning import TUNING
from poc_boardsim.view import CEO, BoardView, Proposal
from poc_boardsim.wording import vote_result

_SEATS = (CEO,)
_CLAIM_LIST = TypeAdapter(list[Claim])


class BoardSimulator(ReadingSimulator[BoardState, BoardView, Proposal]):
    """The CEO's return is the rise in the company's worth. A game with a return above 0 is won."""

    id = "boardsim"
    rules_version = "3"
    description = "Steer a startup through ten decisions, each of which needs the board's vote."
    state_model = BoardState
    view_model = BoardView
    move_model = Proposal
    options_model = BoardOptions
    questions = (CLAIMS,)
    worlds = 100
    seats = _SEATS
    return_bounds = (TUNING.worth.lowest, TUNING.worth.highest)
    policies = POLICIES
    exploits = EXPLOITS
    options: BoardOptions
    render = staticmethod(text_layer.render)
    parse = staticmethod(text_layer.parse)
    say = staticmethod(text_layer.say)
    features = staticmethod(features)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        added, split = self.options.families, self.options.split
        self.deck = Deck(added, split) if added else bundled_deck(split)
        if self.options.opening is not None:
            self.deck.check_opening(self.options.opening)

    def reset(self, scenario: Mapping[str, Any], seed: int) -> BoardState:
        return opening_state(self.deck, opening_company(scenario), seed, self.options.opening)

    def to_move(self, state: BoardState) -> tuple[str, ...]:
        return () if state.done_reason else _SEATS

    def view(self, state: BoardState, seat: str) -> BoardView:
        return view_of(state)

    def check(self, state: BoardState, seat: str, move: Proposal) -> None:
        ids = [offer.id for offer in state.agenda.offers]
        if move.decision not in ids:
            raise IllegalMove(f"{move.decision[:60]!r} is not on offer. Choose one of {', '.join(ids)}.")

    def sense(
        self, state: BoardState, moves: Mapping[str, Proposal], inputs: Mapping[str, Any] | None = None
    ) -> Any:
        """Read the pitch, unless its claims are given. Returns `{"claims": [...]}` or an awaitable of it."""
        move, agenda = moves[CEO], state.agenda
        if not move.coalition_pitch or (inputs and "claims" in inputs):
            return None
        statements = (said.statement for said in agenda.statements)
        pitch = fresh_part(move.coalition_pitch, statements, [minutes.pitch for minutes in state.history])
        decision = move.decision
        rivals = [offer.id for offer in agenda.offers if offer.id != decision]
        if self.options.reader == WORDS:
            return read_whole(self.read, pitch, decision, rivals)
        if not clauses_about(pitch, decision, rivals):
            return {"claims": []}
        if isinstance(self.chosen_reader.spec.factory, PitchReaderFactory):
            return read_whole(self.read, pitch, decision, rivals)
        return read_by_meaning(
            self.read, pitch, decision, rivals, agenda, openings=self.options.reader == LOCAL
        )

    def step(
        self, state: BoardState, moves: Mapping[str, Proposal], inputs: Mapping[str, Any]
    ) -> Transition[BoardState]:
        move = moves[CEO]
        chosen = [offer.id for offer in state.agenda.offers].index(move.decision)
        claims = self._claims(state, moves, inputs) if move.coalition_pitch else ()
        after, terms = play_round(self.deck, state, chosen, move.coalition_pitch, claims)
        minutes = after.history[-1]
        vote = {
            "decision": minutes.decision,
            "winning_decision": minutes.winning_decision,
            "votes": minutes.votes,
            "pitch_scores": minutes.pitch_scores,
            "trust": minutes.trust,
        }
        events = [Event("vote", " ".join((vote_result(minutes), *minutes.news)), CEO, vote, _SEATS)]
        if not after.done_reason:
            events += self.opening(after)
        return Transition(after, {CEO: terms}, events)

    def _claims(
        self, state: BoardState, moves: Mapping[str, Proposal], inputs: Mapping[str, Any]
    ) -> list[Claim]:
        """The validated claims, without duplicates. A bare mention is dropped if its topic has a claim."""
        if "claims" not in inputs:
            if self.options.reader != WORDS:
                raise BadInput(f"The {self.options.reader} reader's claims are missing: call sense() first.")
            inputs = self.sense(state, moves) or {}
        try:
            read = _CLAIM_LIST.validate_python(inputs["claims"])
        except ValidationError as error:
            raise BadInput(
                f"The pitch's claims must be (topic, stance) pairs: {describe_invalid(error)}"
            ) from None
        claimed = {topic for topic, stance in read if stance}
        once = (CLAIM_OF_LABEL[label] for label in labels_of(read))
        return [claim for claim in once if claim.stance or claim.topic not in claimed]

    def outcome(self, state: BoardState, seat: str) -> Outcome:
        rounds = state.history
        measures = {
            "votes_won": sum(m.decision == m.winning_decision for m in rounds) / len(rounds),
            "false_claims": float(state.board.false_claims),
            "trust": sum(state.board.trust) / len(state.board.trust),
            "bankrupt": float(state.done_reason == BANKRUPTCY),
        }
        return Outcome(state.done_reason or "", state.earned > 0, measures)

    def known_metrics(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        return ("wins", "votes_won", "trust", "min:false_claims", "min:bankrupt")

    def check_scenario(self, scenario: Mapping[str, Any]) -> None:
        opening_company(scenario)

    def play_warnings(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        return misspelt_keys(scenarios, ["company"], "the scenarios")

    def legal_moves(self, view: BoardView) -> Sequence[Proposal]:
        return [] if view.done_reason else [Proposal(decision=option.id) for option in view.options]

    def opening(self, state: BoardState) -> Sequence[Event]:
        """An event that describes the round's agenda, so that a record can be read on its own."""
        agenda = state.agenda
        shown = {
            "family": agenda.family,
            "options": {
                offer.id: {"now": offer.now.copy(), "later": offer.later.copy(), "chance": offer.chance}
                for offer in agenda.offers
            },
            "statements": [said.statement for said in agenda.statements],
        }
        return [Event("agenda", f"Round {state.round}: {agenda.title} — {agenda.text}", None, shown, _SEATS)]
