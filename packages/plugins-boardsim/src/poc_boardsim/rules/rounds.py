"""The rule book: how a game opens, and what one round does."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from operator import sub

from poc import Luck
from poc_boardsim.events.deck import DICE_USED, Deck
from poc_boardsim.rules.board.meeting import NO_PITCH, judge_pitch, vote
from poc_boardsim.rules.board.members import draw_board, preferences
from poc_boardsim.rules.company import Company, apply_effects, profitability, run_business
from poc_boardsim.rules.dice import FACES, FRACTIONS, roll
from poc_boardsim.rules.worth import TERMS, exit_points, worth
from poc_boardsim.state import Agenda, Board, BoardState, Delayed, DrawnOption
from poc_boardsim.topics import Claim
from poc_boardsim.tuning import TUNING
from poc_boardsim.view import Minutes
from poc_boardsim.wording import effects_in_words, money

BANKRUPTCY, SURVIVED = "bankruptcy", "finished_10"
_ORDERS = tuple(permutations(range(3)))
_LOWEST, _HIGHEST = TUNING.worth.lowest, TUNING.worth.highest
_ROUNDS = TUNING.rounds


def opening_state(deck: Deck, company: Company, seed: int, first_family: str | None) -> BoardState:
    luck = Luck(seed, 1)
    board = draw_board(luck)
    agenda = _draw_agenda(deck, luck, 1, company, board, (), (), first_family)
    return BoardState(seed, 1, company, company.coverage, board, agenda, (agenda.family,))


def play_round(
    deck: Deck, state: BoardState, chosen: int, pitch: str, claims: Sequence[Claim]
) -> tuple[BoardState, dict[str, float]]:
    """Return the next state and the reward by term. The pitch affects only the vote and trust."""
    round, agenda = state.round, state.agenda
    judged = judge_pitch(state.board, agenda, chosen, claims, state.history) if claims else NO_PITCH
    votes, tally, winner, board = vote(state.board, agenda, chosen, judged)
    offer = agenda.offers[winner]

    company, delayed, news = _carry_out(state, offer)
    done_reason = _ending(company, offer, round)
    terms = _reward(state, company, offer, done_reason)
    reward = sum(terms.values())
    minutes = Minutes(
        round,
        agenda.title,
        tuple([offer.id for offer in agenda.offers]),
        agenda.statements,
        agenda.offers[chosen].id,
        pitch,
        judged.rulings,
        judged.scores,
        votes,
        tally,
        offer.id,
        board.trust,
        news,
        reward,
        profitability(company, state.opening_coverage),
        company.runway_months,
    )

    seen, follow_ups = state.seen, state.follow_ups
    if offer.then:
        follow_ups += ((round + TUNING.follow_up_delay, offer.then),)
    if not done_reason:
        round += 1
        due = [family for start, family in follow_ups if start <= round] if follow_ups else ()
        agenda = _draw_agenda(deck, Luck(state.seed, round), round, company, board, seen, due)
        seen += (agenda.family,)
    after = BoardState(
        state.seed,
        round,
        company,
        state.opening_coverage,
        board,
        agenda,
        seen,
        delayed,
        follow_ups,
        (*state.history, minutes),
        state.earned + reward,
        done_reason,
    )
    return after, terms


def _draw_agenda(
    deck: Deck,
    luck: Luck,
    round: int,
    company: Company,
    board: Board,
    seen: Sequence[str],
    follow_ups: Sequence[str],
    fixed: str | None = None,
) -> Agenda:
    """Draw the round's event and shuffle its options. A `fixed` family keeps the order of its file."""
    dice = roll(luck, "agenda")
    family = fixed or deck.choose(round, company, seen, follow_ups, dice)
    card = deck.card(family)
    text, written = card.deal(roll(luck, "numbers", family), company)
    first, second, third = _ORDERS[0 if fixed else (dice[-1] * FACES + dice[-2]) % len(_ORDERS)]
    offers = (written[first], written[second], written[third])
    return Agenda(family, card.title, text, offers, *preferences(board, offers, dice[DICE_USED:]))


def _carry_out(state: BoardState, offer: DrawnOption) -> tuple[Company, tuple[Delayed, ...], tuple[str, ...]]:
    """Apply the option, a round of business and the delayed effects now due. An exit makes them all due."""
    round, luck = state.round, Luck(state.seed)
    dice = roll(luck, round, "trading")
    scale = 1 + TUNING.forecast_error * (2 * FRACTIONS[dice[0]] - 1)
    company = apply_effects(state.company, offer.now, scale)
    news, delayed = [], state.delayed
    if offer.later:
        delayed += (Delayed(min(round + offer.after, _ROUNDS), offer.id, offer.later, offer.chance),)
    if not offer.ends:
        company = run_business(company, 2 * FRACTIONS[dice[1]] - 1)
        if (dice[2] + (dice[3] + 0.5) / FACES) / FACES < company.regulatory_risk**2:
            company = company._replace(cash=company.cash - TUNING.business.fine)
            news.append(f"The regulator fined the company {money(TUNING.business.fine)}.")
    waiting = []
    for item in delayed:
        if item.round > round and not offer.ends:
            waiting.append(item)
        elif item.chance >= 1 or luck.chance(item.chance, "delayed", item.decision):
            company = apply_effects(company, item.effects)
            news.append(f"From {item.decision}: {effects_in_words(item.effects)}.")
        else:
            news.append(f"Nothing more came of {item.decision}.")
    if company.cash < 0:
        company = company._replace(cash=0.0)
    return company, tuple(waiting), tuple(news)


def _ending(company: Company, offer: DrawnOption, round: int) -> str | None:
    if offer.ends:
        return offer.ends
    return BANKRUPTCY if company.cash <= 0 else SURVIVED if round == _ROUNDS else None


def _reward(
    state: BoardState, company: Company, offer: DrawnOption, done_reason: str | None
) -> dict[str, float]:
    """The change in worth. Bankruptcy takes the return to its floor, whatever was earned before."""
    if done_reason == BANKRUPTCY:
        return {BANKRUPTCY: _LOWEST - state.earned}
    terms = dict(zip(TERMS, map(sub, worth(company), worth(state.company)), strict=False))
    if offer.ends:
        terms["exit"] = exit_points(offer.now.get("premium", 0.0))
    total = state.earned + sum(terms.values())
    if not _LOWEST <= total <= _HIGHEST:
        terms["bounds"] = min(max(total, _LOWEST), _HIGHEST) - total
    return terms
