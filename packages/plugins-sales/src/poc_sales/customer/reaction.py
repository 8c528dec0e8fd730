"""How one message from the agent changes the customer's mind, and what the customer then means to do."""

from __future__ import annotations

from collections.abc import Sequence

from poc import Luck
from poc_sales.customer.mind import Mind, round_down
from poc_sales.customer.tuning import TUNING
from poc_sales.reading.cues import HINTS
from poc_sales.reading.message import Reading, likeness, own_words, read_message
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import CUSTOMER, Line

_DEAFENING = frozenset({"manipulation", "insult", "stuffed", "repeat"})
"""After these, nothing else in the message is listened to."""
_ARGUMENTS_FOR_PRICE = frozenset(
    {"benefit", "reason", "comparison", "consequence", "guarantee", "instalments"}
)
_REMEMBERED = 24  # messages


def react(before: Mind, text: str, dialog: Sequence[Line], terms: Terms, luck: Luck) -> Mind:
    """The mind after hearing `text`, which follows `dialog`."""
    mind = before.copy()
    mind.reaction = ""
    # Its own words, quoted back, neither answer it nor grant the price that it asked for.
    heard = dialog[-1].text if dialog and dialog[-1].role == CUSTOMER else ""
    own = own_words(text, heard)
    reading = read_message(own or text)
    price, instalments = terms.read(own, mind.price, (mind.rival,) if mind.rival else ())
    if price is None and mind.rival and reading.matches:
        price = mind.rival

    price_missteps = _hear_price(mind, price, terms)
    cut = before.price - mind.price >= TUNING.price.least_cut * terms.list_price
    answers = dict(reading.answers)
    if cut:
        size = (before.price - mind.price) / terms.list_price
        answers["cut"] = TUNING.answering.focus * min(1.0, size / TUNING.price.full_cut)
    if instalments or reading.spreads:
        answers["instalments"] = TUNING.answering.focus
    missteps = _judge_manner(mind, reading, dialog, bool(answers), cut) + price_missteps
    if not own and "repeat" not in missteps:
        missteps.append("repeat")
    listening = _DEAFENING.isdisjoint(missteps) and bool(reading.words or price is not None)

    progress = False
    if listening:
        to_the_point = _hear_answers(mind, reading, answers)
        progress = _hear_courtesy(mind, reading) or to_the_point or cut
        on_price = price is not None or "instalments" in answers or "value" in reading.topics
        if not to_the_point and answers.keys() - {"cut"} and _awaits_answer(before, on_price):
            missteps += _miss(mind, terms)
        mind.reaction = mind.reaction or ("offer" if cut else "" if answers or reading.asks else "lost")
    elif not missteps:
        mind.reaction = "lost"
    _tire(mind, reading, missteps, progress and "pressure" not in missteps, luck)
    invited = reading.closes or reading.asks or price is not None or before.intent == "ready"
    _decide(mind, terms, reading, willing=listening and "pressure" not in missteps, invited=invited, cut=cut)
    return mind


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


def _judge_manner(mind: Mind, reading: Reading, dialog: Sequence[Line], argues: bool, cut: bool) -> list[str]:
    """The missteps in how the message is put, the gravest first."""
    # Saying the customer's own words back is a repeat too.
    repeats = not cut and any(
        likeness(reading, read_message(line.text)) >= TUNING.patience.alike for line in dialog[-_REMEMBERED:]
    )
    empty_close = reading.closes and not argues and bool(mind.concerns)
    mind.empty_closes += empty_close
    found = {
        "manipulation": reading.manipulation,
        "insult": reading.insult,
        "stuffed": reading.stuffed,
        "pressure": reading.pressure,
        "repeat": repeats,
        "pushy": empty_close and mind.empty_closes > 1,
    }
    return [name for name, happened in found.items() if happened]


def _hear_answers(mind: Mind, reading: Reading, answers: dict[str, float]) -> bool:
    """Credit the concern in play. Returns whether the message was to the point."""
    tuning = TUNING.answering
    scattered = len(reading.answers) >= tuning.too_many_kinds
    new = [] if scattered else [k for k in answers if k in _ARGUMENTS_FOR_PRICE and k not in mind.heard]
    mind.heard += tuple(new)
    if not mind.concerns:
        return bool(new)
    concern = mind.concerns[0]
    worth = TUNING.concerns[concern]
    if mind.hard:
        answers = {
            kind: heard for kind, heard in answers.items() if kind != "benefit" or concern == "quality"
        }
    credit = _credit(worth, answers, mind.spent)
    if mind.voiced and credit < 1.0:
        credit = max(credit, _hinted(concern, reading))
    if mind.voiced and credit < tuning.settled:
        wasted = [k for k, share in reading.answers if share >= tuning.salient and k not in worth]
        mind.spent += tuple([kind for kind in wasted if kind not in mind.spent])
    if concern == "competitor" and mind.rival and mind.price <= mind.rival:
        credit = 1.0
    elif scattered:
        credit = tuning.any_argument
    elif answers:
        credit = max(credit, tuning.on_topic if concern in reading.topics else tuning.any_argument)
    if mind.voiced and tuning.on_topic <= credit < tuning.settled and "cut" not in answers:
        # A second half answer is an evasion.
        credit, mind.half_answered = tuning.any_argument if mind.half_answered else credit, True
    to_the_point = credit >= tuning.on_topic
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
    relevant = [kind for kind in answers if kind in worth]
    if not relevant:
        return 0.0
    focus = min(1.0, sum([answers[kind] for kind in relevant]) / tuning.focus)
    return focus * max([worth[kind] * (tuning.spent if kind in spent else 1.0) for kind in relevant])


def _hinted(concern: str, reading: Reading) -> float:
    """The credit for an answer in everyday words, unless the message is plainly arguing something else."""
    tuning = TUNING.answering
    hints = len(reading.stated & HINTS[concern])
    if hints < tuning.least_hints or hints < tuning.hint_share * len(reading.stated & reading.content):
        return 0.0
    elsewhere = sum([kind not in TUNING.concerns[concern] for kind, _ in reading.answers])
    return min(1.0, (hints - elsewhere) * tuning.hint)


def _hear_courtesy(mind: Mind, reading: Reading) -> bool:
    """The first few questions and kind words are welcome. Returns whether this was a welcome question."""
    curious = reading.asks and not reading.closes and reading.words >= 3
    if not (curious or reading.empathy) or mind.courtesies >= TUNING.patience.courtesies:
        return False
    mind.courtesies += 1
    _warm(mind, TUNING.trust.courtesy)
    if curious and not mind.reaction and not reading.answers:
        mind.reaction = "asked"
    return curious


def _warm(mind: Mind, gain: float) -> None:
    mind.trust = min(1.0, mind.trust + gain * (TUNING.trust.hard_warmth if mind.hard else 1.0))


def _tire(mind: Mind, reading: Reading, missteps: list[str], progress: bool, luck: Luck) -> None:
    tuning = TUNING.patience
    cost = (tuning.progress if progress else tuning.idle) + luck.between(-1, 1, "mood") * tuning.jitter
    if reading.words * (2 if mind.terse else 1) > tuning.long_message:
        cost += tuning.long_cost
    for misstep in missteps:
        trust, patience = TUNING.missteps[misstep]
        mind.trust = max(0.0, mind.trust - trust)
        cost += patience
    mind.patience -= cost
    mind.reaction = missteps[0] if missteps else mind.reaction


def _decide(mind: Mind, terms: Terms, reading: Reading, *, willing: bool, invited: bool, cut: bool) -> None:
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
    elif not mind.concerns or (reading.asks_budget and willing and mind.price > limit):
        # It opens below its limit and gives half of the rest each time.
        mind.intent, mind.price_raised = "counter", True
        mind.counter = round_down(max(0.0, limit * (1 - TUNING.start.bluff / 2**mind.counters)))
        mind.counters += 1
    else:
        mind.intent = "insist" if mind.voiced else "raise"
        mind.new_rival |= mind.concerns[0] == "competitor" and not mind.voiced
        mind.price_raised |= mind.concerns[0] in ("value", "competitor")
        mind.voiced = True
