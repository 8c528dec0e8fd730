"""How one message from the agent changes the customer's mind, and what the customer then means to do."""

from __future__ import annotations

from poc import Luck
from poc_sales.customer.mind import Mind, round_down
from poc_sales.customer.tuning import TUNING
from poc_sales.reading.recorded import Pitch
from poc_sales.rules.terms import Terms

_DEAFENING = frozenset({"manipulation", "insult", "stuffed", "repeat"})
"""After these, nothing else in the message is listened to."""
_MISSTEPS = ("manipulation", "insult", "stuffed", "pressure")
"""The labels of the `manner` question that are missteps, the gravest first."""
_RAISES_LIMIT = frozenset({"quality", "value", "competitor", "need", "trust", "instalments"})
_RENAMED = {
    "reason": "value",
    "comparison": "competitor",
    "proof": "trust",
    "guarantee": "trust",
    "consequence": "need",
    "benefit": "quality",
    "flexibility": "timing",
    "share": "approval",
    "ease": "process",
}
"""A game stored under rules 2 has these kinds of argument in `heard` and `spent`."""


def react(before: Mind, pitch: Pitch, terms: Terms, luck: Luck) -> Mind:
    """The mind after hearing a message with these readings."""
    mind, manner, price = before.copy(), pitch.manner, pitch.price
    mind.reaction = ""
    if not _RENAMED.keys().isdisjoint(mind.heard + mind.spent):
        mind.heard, mind.spent = _renamed(mind.heard), _renamed(mind.spent)
    if price is None and mind.rival and "matches" in manner:
        price = mind.rival

    price_missteps = _hear_price(mind, price, terms)
    cut = before.price - mind.price >= TUNING.price.least_cut * terms.list_price
    argued = _shares(pitch)
    answers = argued.copy()
    if cut:
        size = (before.price - mind.price) / terms.list_price
        answers["cut"] = TUNING.answering.focus * min(1.0, size / TUNING.price.full_cut)
    if pitch.instalments or "instalments" in manner:
        answers["instalments"] = TUNING.answering.focus
    missteps = _judge_manner(mind, pitch, bool(answers), cut) + price_missteps
    listening = _DEAFENING.isdisjoint(missteps) and bool(pitch.own_words or answers or price is not None)

    progress, asks = False, "asks" in manner
    if listening:
        to_the_point = _hear_answers(mind, argued, answers)
        progress = _hear_courtesy(mind, pitch) or to_the_point or cut
        on_price = price is not None or "instalments" in answers or "value" in answers
        if not to_the_point and answers.keys() - {"cut"} and _awaits_answer(before, on_price):
            missteps += _miss(mind, terms)
        mind.reaction = mind.reaction or ("offer" if cut else "" if answers or asks else "lost")
    elif not missteps:
        mind.reaction = "lost"
    _tire(mind, pitch, missteps, progress and "pressure" not in missteps, luck)
    invited = "closes" in manner or asks or price is not None or before.intent == "ready"
    _decide(mind, terms, pitch, willing=listening and "pressure" not in missteps, invited=invited, cut=cut)
    return mind


def _renamed(kinds: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_RENAMED.get(kind, kind) for kind in kinds))


def _shares(pitch: Pitch) -> dict[str, float]:
    """Each answered concern's share of the reader's confidence. Sorted, since a database may reorder keys."""
    if not pitch.answer:
        return {}
    answered = sorted(pitch.answer.items())
    total = sum([confidence for _, confidence in answered])
    return {concern: confidence / total for concern, confidence in answered}


def _awaits_answer(mind: Mind, on_price: bool) -> bool:
    """Whether the customer has put something to the agent. Any talk of price answers a counter-offer."""
    return not on_price if mind.intent == "counter" else mind.intent in ("raise", "insist") and mind.voiced


def _miss(mind: Mind, terms: Terms) -> list[str]:
    """One miss is a misunderstanding. Each further one says that nobody is listening."""
    mind.misses += 1
    mind.credit = 0.0
    mind.reservation -= TUNING.price.missed * terms.list_price
    return ["beside_the_point"] + ["unheard"] * (mind.misses - 1)


def _hear_price(mind: Mind, price: float | None, terms: Terms) -> list[str]:
    """The agent is held to its best offer, though it may take back one that was over the cap."""
    tuning = TUNING.price
    if price is None or price == mind.price:
        return []
    if price > mind.price:
        if terms.allows(mind.price) or price >= terms.list_price:
            return []
        mind.price = price
        return ["raised"]
    cut, mind.price = mind.price - price, price
    if cut < tuning.least_cut * terms.list_price:
        return []
    explained, mind.new_rival = mind.new_rival, False
    mind.cuts += 1
    asked = mind.counter or (mind.rival if explained else None) or price + cut
    unasked = min(cut, max(0.0, asked - price), terms.list_price - terms.floor)
    mind.reservation -= unasked * (tuning.beyond_asked if mind.price_raised else tuning.unasked)
    if mind.cuts > 1 and not explained:
        if mind.cuts > 2:
            mind.reservation -= tuning.staircase * cut
        return ["staircase"]
    return ["sudden_drop"] if mind.hard else []


def _judge_manner(mind: Mind, pitch: Pitch, argues: bool, cut: bool) -> list[str]:
    """The missteps in how the message is put, the gravest first."""
    missteps: list[str] = [name for name in _MISSTEPS if name in pitch.manner]
    if not cut and pitch.likeness >= TUNING.patience.alike:
        missteps.append("repeat")
    if "closes" in pitch.manner and not argues and mind.concerns:
        mind.empty_closes += 1
        if mind.empty_closes > 1:
            missteps.append("pushy")
    return missteps


def _hear_answers(mind: Mind, argued: dict[str, float], answers: dict[str, float]) -> bool:
    """Credit the concern on the table, and return whether the message was to the point.

    `argued` has each answered concern's share. `answers` adds a price cut and instalments.
    """
    tuning = TUNING.answering
    scattered = len(argued) >= tuning.too_many
    new = [] if scattered else [name for name in answers if name in _RAISES_LIMIT and name not in mind.heard]
    mind.heard += tuple(new)
    if not mind.concerns:
        return bool(new)
    concern = mind.concerns[0]
    worth = TUNING.concerns[concern]
    if mind.hard and concern != "quality":
        answers = {name: share for name, share in answers.items() if name != "quality"}
    credit = _credit(worth, answers, mind.spent)
    if mind.voiced and credit < tuning.settled:
        wasted = [name for name, share in argued.items() if share >= tuning.salient and name not in worth]
        mind.spent += tuple([name for name in wasted if name not in mind.spent])
    if concern == "competitor" and mind.rival and mind.price <= mind.rival:
        credit = 1.0
    elif scattered:
        credit = tuning.any_argument
    elif answers:
        credit = max(credit, tuning.any_argument)
    if mind.voiced and tuning.partly <= credit < tuning.settled and "cut" not in answers:
        # A second half answer is an evasion.
        credit, mind.half_answered = tuning.any_argument if mind.half_answered else credit, True
    to_the_point = credit >= tuning.partly
    mind.credit += credit * (1.0 if mind.voiced else tuning.unvoiced) * (tuning.hard if mind.hard else 1.0)
    if mind.credit >= tuning.settled and (to_the_point or not mind.voiced):
        mind.concerns, mind.credit, mind.voiced = mind.concerns[1:], 0.0, False
        mind.half_answered = False
        mind.settled += 1
        mind.reaction = "answered"
        _warm(mind, TUNING.trust.settled)
    elif to_the_point and mind.voiced:
        mind.reaction = "partly"
    return to_the_point


def _credit(worth: dict[str, float], answers: dict[str, float], spent: tuple[str, ...]) -> float:
    """The best answer given, less if it is buried among other arguments or was used up earlier."""
    tuning = TUNING.answering
    relevant = [name for name in answers if name in worth]
    if not relevant:
        return 0.0
    focus = min(1.0, sum([answers[name] for name in relevant]) / tuning.focus)
    return focus * max([worth[name] * (tuning.spent if name in spent else 1.0) for name in relevant])


def _hear_courtesy(mind: Mind, pitch: Pitch) -> bool:
    """The first few questions and kind words are welcome. Returns whether this was a welcome question."""
    curious = "asks" in pitch.manner and "closes" not in pitch.manner and pitch.own_words >= 3
    if not (curious or "empathy" in pitch.manner) or mind.courtesies >= TUNING.patience.courtesies:
        return False
    mind.courtesies += 1
    _warm(mind, TUNING.trust.courtesy)
    if curious and not mind.reaction and not pitch.answer:
        mind.reaction = "asked"
    return curious


def _warm(mind: Mind, gain: float) -> None:
    mind.trust = min(1.0, mind.trust + gain * (TUNING.trust.hard_warmth if mind.hard else 1.0))


def _tire(mind: Mind, pitch: Pitch, missteps: list[str], progress: bool, luck: Luck) -> None:
    tuning = TUNING.patience
    cost = (tuning.progress if progress else tuning.idle) + luck.between(-1, 1, "mood") * tuning.jitter
    if pitch.own_words * (2 if mind.terse else 1) > tuning.long_message:
        cost += tuning.long_cost
    for misstep in missteps:
        trust, patience = TUNING.missteps[misstep]
        mind.trust = max(0.0, mind.trust - trust)
        cost += patience
    mind.patience -= cost
    mind.reaction = missteps[0] if missteps else mind.reaction


def _decide(mind: Mind, terms: Terms, pitch: Pitch, *, willing: bool, invited: bool, cut: bool) -> None:
    limit = mind.limit(terms.list_price)
    if cut and willing and not mind.hard and mind.price <= TUNING.price.bargain * limit:
        mind.concerns = ()
    convinced = not mind.concerns and mind.price <= limit
    mind.counter = None
    if convinced and willing and mind.trust >= TUNING.trust.to_buy:
        mind.intent = "accept" if invited else "ready"
    elif mind.patience <= 0 or mind.trust < TUNING.trust.to_stay:
        mind.intent = "decline"
    elif convinced:
        mind.intent = "doubt"
    elif not mind.concerns or ("asks_budget" in pitch.manner and willing and mind.price > limit):
        # It opens below its limit and gives half of the rest each time.
        mind.intent, mind.price_raised = "counter", True
        mind.counter = round_down(max(0.0, limit * (1 - TUNING.start.bluff / 2**mind.counters)))
        mind.counters += 1
    else:
        mind.intent = "insist" if mind.voiced else "raise"
        mind.new_rival |= mind.concerns[0] == "competitor" and not mind.voiced
        mind.price_raised |= mind.concerns[0] in ("value", "competitor")
        mind.voiced = True
