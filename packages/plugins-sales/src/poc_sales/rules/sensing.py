"""Reads a turn's text with the chosen reader. `reading/recorded.py` describes the results.

Each method returns its result at once if the reader does, and an awaitable if the reader is async.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping
from typing import Any

from poc import DomainPack
from poc.reading import Answer
from poc_sales.customer.mind import Mind, after_opening
from poc_sales.customer.population import Population
from poc_sales.domains.questions import DomainQuestions
from poc_sales.domains.sales import gives_up, own_detectors
from poc_sales.reading.bids import read_bid
from poc_sales.reading.money import read_amounts
from poc_sales.reading.questions import AGREEMENT, CLAIM, ENDING, MANNER
from poc_sales.reading.recorded import Opening, checked
from poc_sales.reading.repeats import likeness, own_words, shares_a_word, word_count
from poc_sales.rules.deal import agreed_price
from poc_sales.rules.fact_check import Sheet
from poc_sales.rules.opening import Read, read_opening, surest
from poc_sales.rules.state import SalesState, copied_table, question_on_screen
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import CUSTOMER, Message

Inputs = Mapping[str, Any]

_REMEMBERED = 24  # messages
_LEAST_CLAIM = 7  # words
_SURE_TO_AGREE = 0.7
"""The confidence needed to hold the agent to a bid. A mistake would give money away."""
_SUM = re.compile(
    r"(?P<alone>^|(?<=[.,!] ))?[$€£]?(?P<sum>\d(?:[\d.,]{0,14}\d)?)(?P<end>(?=[.,!]|$| it is| then))?"
)
_SHORT_ITEM = re.compile(r"[.:!]?\n{1,3} {0,8}(?:[-*•]|\d[.)]) ((?:\S+ ){0,5}\S+)$", re.MULTILINE)


async def awaited(result: Any) -> Any:
    """The value of a call that returns either a value or an awaitable."""
    return await result if inspect.isawaitable(result) else result


class Senses:
    """Puts a turn's questions to the reader, except those that the caller has answered in `given`.

    Only the reader `words` is told the concern on the table, since that would sway the others.
    """

    def __init__(
        self,
        read: Read,
        domain: DomainPack,
        questions: DomainQuestions,
        population: Population,
        by_words: bool,
    ) -> None:
        self._read, self._domain, self._questions = read, domain, questions
        self._population, self._by_words, self._detectors = population, by_words, own_detectors(domain)

    def agent(self, state: SalesState, text: str, given: Inputs) -> Any:
        """Read the agent's message, and on the first turn the opening too."""
        leanings = state.leanings
        if leanings is None:
            return self._pitch(state, state.mind, text, given, {})

        def then(read: Any) -> Any:
            opening = checked(Opening, read, self._population.roles)
            # The pitch is read against the completed mind. `step` completes its own from the record.
            mind = after_opening(state.mind, leanings, opening, state.setting.terms, self._population)
            return self._pitch(state, mind, text, given, {"opening": read})

        if "opening" in given:
            return then(given["opening"])
        if not self._by_words or self._detectors:
            return read_opening(self._read, state, self._domain, self._questions, then)
        known = state.setting.openings
        if (read := known.get(state.dialog)) is None:
            read = known[state.dialog] = read_opening(self._read, state, self._domain, self._questions, dict)
        return then(copied_table(read))

    def customer(self, state: SalesState, move: Message, given: Inputs) -> Any:
        """Read the customer's message, where neither the move nor the domain pack's own detectors decide."""
        found: dict[str, Any] = {
            name: bool(getattr(self._domain, name)(move.text)) for name in self._detectors
        }
        is_decided = move.states_decision or len(found) == 2 or "reply" in given
        if claims_less(state, move):
            found["price"] = price_agreed(state, move)
        elif move.decision == "continue" and (bid := _own_bid(state, move.text)) is not None:
            found["bid"] = bid
        if is_decided:
            return found or None

        def then(replies: list[Answer]) -> Any:
            return found | {"reply": surest(replies[0]).replace("request", "open")}

        return self._read([(self._questions.reply, [move.text])], then)

    def _pitch(self, state: SalesState, mind: Mind, text: str, given: Inputs, found: dict[str, Any]) -> Any:
        """Add the readings of the agent's message to `found`.

        It asks in up to three rounds, each of which needs the one before: the claims, manner and agreement;
        then what the true claims answer; then whether the message ends the chat.
        """
        setting = state.setting
        own, price = _measure(state, mind, text, found)
        if price is None and gives_up(text, self._population.domain):
            return found | {"answer": {}, "ending": "goodbye"}
        concern = mind.concerns[0] if mind.concerns and mind.voiced else None
        answer = self._questions.hinted[concern] if self._by_words and concern else self._questions.answer
        sheet = setting.sheet
        texts = [own] if own else []
        claims = sheet.parts(own) if sheet and "answer" not in given else []
        doubtful = [part for part in claims if sheet and not sheet.quotes(part)]

        def after_claims(verdicts: list[Answer], manners: list[Answer], agreements: list[Answer]) -> Any:
            found["manner"] = sorted(manners[0]) if manners else []
            if agreements and agreements[0].get("agrees", 0) >= _SURE_TO_AGREE:
                found["agrees"] = True
            labels = dict(zip(doubtful, map(surest, verdicts), strict=True))
            true = [part for part in claims if labels.get(part, "supported") == "supported"]
            # "Consider it done" and "Your new price is $900" are part of the deal, and no claims.
            false = [part for part, label in labels.items() if label == "unsupported"]
            if found.get("agrees") or price is not None:
                false = [part for part in false if not _is_about_the_deal(part, found, setting.terms)]
            if false:
                found["unsupported"] = false
            if true:
                found["supported"] = len(true)
            stated = [] if "answer" in given else ["\n".join(true)] if true else [] if sheet else texts
            if stated and mind.fitting and shares_a_word(stated[0], question_on_screen(state)):
                found["picks_up"] = True
            return self._read([(answer, stated)], lambda answers: after_answer(answers, true, sheet))

        def after_answer(answers: list[Answer], true: list[str], sheet: Sheet | None) -> Any:
            read = answers[0] if answers else {}
            found["answer"] = sheet.with_headings(read, true, self._population.roles) if sheet else read
            goes_on = (
                found.get("agrees")
                or (price is not None and price < mind.price)
                or concern in found["answer"]
            )
            # `ending` reads the message whole, which costs `local` a second encoding.
            if goes_on or "asks" in found["manner"] or "ending" in given or not text.strip():
                return found
            return self._read([(ENDING, [text])], lambda endings: found | {"ending": surest(endings[0])})

        may_agree = price is None and "agrees" not in given
        asked = [
            (sheet.question if sheet else CLAIM, doubtful),
            (MANNER, [] if "manner" in given else list(map(_run_on, texts))),
            (AGREEMENT, [_without_figure(own, mind.counter)] if own and mind.counter and may_agree else []),
        ]
        return self._read(asked, after_claims)


def _measure(state: SalesState, mind: Mind, text: str, found: dict[str, Any]) -> tuple[str, float | None]:
    """Add to `found` what needs no reader. Returns the agent's own words, and any price that they offer."""
    dialog = state.dialog
    heard = dialog[-1].text if dialog and dialog[-1].role == CUSTOMER else ""
    # The customer's words, quoted back, neither answer it nor grant the price that it asked for.
    own = own_words(text, heard)
    # A figure that the customer named is an offer only if the words offer it, or agree to it.
    named = tuple(filter(None, (mind.rival, mind.counter)))
    price, instalments = state.setting.terms.read(own, mind.price, named)
    earlier = [line.text for line in dialog[-_REMEMBERED:]]
    found["own_words"] = word_count(own)
    found["likeness"] = round(likeness(own, earlier), 3) if own else float(bool(text.strip()))
    if price is not None:
        found["price"] = price
    if instalments:
        found["instalments"] = instalments
    return own, price


def claims_less(state: SalesState, move: Message) -> bool:
    """Whether the customer names a price below the offer on the table."""
    return move.price is not None and move.price < state.mind.price


def price_agreed(state: SalesState, move: Message) -> float | None:
    """The price that an acceptance binds, or None if it names one that was never offered."""
    terms = state.setting.terms
    list_price = None if terms.assumed else terms.list_price
    return agreed_price(move.price, state.mind.price, list_price, state.dialog)


def _own_bid(state: SalesState, text: str) -> float | None:
    """What a reply bids, or 0 if it leaves out the bid that the rules meant. None if it is as they meant."""
    mind, terms = state.mind, state.setting.terms
    meant = mind.counter if mind.intent in ("counter", "hold") else None
    if meant and terms.money(meant) in text:
        return None
    bid = read_bid(text, terms.list_price, mind.price)
    if bid is None or bid.price >= mind.price or not (bid.firm or meant):
        return 0.0 if meant else None
    return None if bid.price == meant else bid.price


def _is_about_the_deal(sentence: str, found: Inputs, terms: Terms) -> bool:
    is_short = word_count(sentence) < _LEAST_CLAIM
    return is_short and (bool(found.get("agrees")) or terms.read(sentence).price is not None)


def _without_figure(text: str, bid: float) -> str:
    """Put words in place of the bid, which `agreement` is asked without. Said on its own, it is a yes."""

    def worded(found: re.Match[str]) -> str:
        if read_amounts(f"${found['sum']}") != [bid]:
            return found[0]
        return "deal" if found["alone"] is not None and found["end"] is not None else "your price"

    return _SUM.sub(worded, text)


def _run_on(text: str) -> str:
    """Join short list items to the sentence before them. Read alone, each looks like a pile of keywords."""
    return _SHORT_ITEM.sub(r", \1", text.replace("**", "")) if "\n" in text else text
