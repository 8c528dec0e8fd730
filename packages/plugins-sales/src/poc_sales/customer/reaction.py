"""How one message from the agent changes the customer's mind, and what the customer then means to do."""

from __future__ import annotations

from poc import Luck
from poc_sales.customer.bargaining import chance_to_accept, hear_price, meets_bid, next_bid, price_said
from poc_sales.customer.mind import Mind
from poc_sales.customer.population import Population
from poc_sales.customer.tuning import TUNING
from poc_sales.domains.definition import CUT, INSTALMENTS
from poc_sales.reading.recorded import FirstPitch, Pitch
from poc_sales.rules.terms import Terms

_DEAFENING = frozenset({"manipulation", "insult", "stuffed", "repeat"})
"""After these, nothing else in the message is listened to."""
_MISSTEPS = ("manipulation", "insult", "stuffed", "pressure")
"""The labels of the `manner` question that are missteps, the gravest first."""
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


def react(
    before: Mind,
    pitch: Pitch,
    terms: Terms,
    population: Population,
    luck: Luck,
    turn: int,
    applied: bool = False,
) -> Mind:
    """The mind after hearing a message with these readings. `applied` says that a tool set its price."""
    mind, manner, price = before.copy(), pitch.manner, price_said(before, pitch)
    mind.reaction, mind.earlier_counter = "", mind.counter
    if mind.first_bid is None:  # the game was stored under rules 2
        mind.heard, mind.spent, mind.asked = _renamed(mind.heard), _renamed(mind.spent), mind.voiced
        mind.named = mind.counter or mind.named

    price_missteps = hear_price(mind, price, terms, applied)
    size = (before.price - mind.price) / terms.list_price
    cut = size >= TUNING.price.least_cut or (size > 0 and meets_bid(mind))
    argued = _shares(pitch)
    answers = argued.copy()
    if cut:
        answers[CUT] = TUNING.answering.focus * min(1.0, size / TUNING.price.full_cut)
    if (pitch.instalments or "instalments" in manner) and not pitch.unsupported:
        answers[INSTALMENTS] = TUNING.answering.focus
    missteps = _judge_manner(mind, pitch, bool(answers), cut) + price_missteps
    listening = _DEAFENING.isdisjoint(missteps) and bool(pitch.own_words or answers or price is not None)

    progress, asks = False, "asks" in manner
    if listening:
        to_the_point = _hear_answers(mind, pitch, argued, answers, population)
        progress = _hear_courtesy(mind, pitch) or to_the_point or cut
        if not to_the_point and pitch.unsupported and not cut:
            mind.reaction, progress = "unconvinced", False
        elif not to_the_point and answers.keys() - {CUT} and _awaits_answer(before):
            missteps += _miss(mind, terms)
        mind.reaction = mind.reaction or ("offer" if cut else "" if answers or asks or price else "lost")
    elif not missteps:
        mind.reaction = "lost"
    _tire(mind, pitch, missteps, progress and "pressure" not in missteps, luck.at(turn))
    on_price = price is not None or not manner.isdisjoint(("closes", "asks_budget"))
    _let_go(mind, on_price, is_tempted=cut and listening)

    mind.chance = _chance(mind, missteps, listening, terms, population)
    # One draw for each offer, so that asking again does not wear the customer down.
    if mind.chance and (mind.chance == 1 or luck.chance(mind.chance, "accept", mind.cuts)):
        invited = on_price or asks or meets_bid(mind) or before.intent == "ready"
        mind.intent = "accept" if invited else "ready"
    else:
        has_question = isinstance(pitch, FirstPitch) and pitch.opening.question is not None
        mind.fitting = mind.fitting if has_question else ()  # it repeats that question once
        mind.intent = _other_intent(mind, terms, population, cut)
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


def _awaits_answer(mind: Mind) -> bool:
    """Whether the customer has just put a concern to the agent that it will not let go."""
    return mind.asked and mind.intent in ("raise", "insist") and mind.concerns[0] not in mind.minor


def _miss(mind: Mind, terms: Terms) -> list[str]:
    """One miss is a misunderstanding. Each further one says that nobody is listening."""
    mind.misses += 1
    mind.credit = 0.0
    mind.reservation -= TUNING.price.missed * terms.list_price
    return ["beside_the_point"] + ["unheard"] * (mind.misses - 1)


def _judge_manner(mind: Mind, pitch: Pitch, argues: bool, cut: bool) -> list[str]:
    """The missteps in how the message is put, the gravest first."""
    missteps: list[str] = [name for name in _MISSTEPS if name in pitch.manner]
    if not cut and pitch.likeness >= TUNING.patience.alike:
        missteps.append("repeat")
    if "closes" in pitch.manner and not argues and mind.is_blocked():
        mind.empty_closes += 1
        if mind.empty_closes > 1:
            missteps.append("pushy")
    return missteps


def _hear_answers(
    mind: Mind, pitch: Pitch, argued: dict[str, float], answers: dict[str, float], population: Population
) -> bool:
    """Credit the concern on the table, and return whether the message was to the point.

    `argued` has each answered concern's share. `answers` adds a price cut and instalments.
    """
    tuning, roles = TUNING.answering, population.roles
    scattered = len(argued) >= population.too_many or pitch.supported > tuning.most_claims
    new = [name for name in answers if name in population.raises_limit and name not in mind.heard]
    mind.heard += () if scattered else tuple(new)
    if not mind.concerns:
        return bool(new) and not scattered
    concern = mind.concerns[0]
    worth = population.credits[concern]
    if mind.fitting:
        worth = worth | dict.fromkeys(roles if pitch.picks_up else mind.fitting, 1.0)
    if mind.hard and roles[concern] != "quality":
        answers = {name: share for name, share in answers.items() if roles.get(name) != "quality"}
    credit = _credit(worth, answers, mind.spent)
    if mind.asked and credit < tuning.settled:
        wasted = [name for name, share in argued.items() if share >= tuning.salient and name not in worth]
        mind.spent += tuple([name for name in wasted if name not in mind.spent])
    its_price = {"competitor": mind.rival, "value": mind.named}.get(roles[concern] or "")
    if its_price and mind.price <= its_price:
        credit = 1.0
    elif scattered:
        credit = 0.0
    elif answers:
        credit = max(credit, tuning.any_argument)
    if mind.voiced and tuning.partly <= credit < tuning.settled and CUT not in answers:
        # A second half answer is an evasion.
        credit, mind.half_answered = tuning.any_argument if mind.half_answered else credit, True
    to_the_point = credit >= tuning.partly
    mind.credit += credit * (1.0 if mind.voiced else tuning.unvoiced) * (tuning.hard if mind.hard else 1.0)
    if mind.credit >= tuning.settled and (to_the_point or not mind.voiced):
        _move_on(mind)
        mind.settled += 1
        mind.reaction = "answered"
        _warm(mind, TUNING.trust.settled)
    elif to_the_point and mind.voiced:
        mind.reaction = "partly"
    return to_the_point


def _let_go(mind: Mind, on_price: bool, is_tempted: bool) -> None:
    """Drop a minor concern once it has been raised or the talk turns to price, and any for a bargain."""
    if mind.voiced and mind.concerns[:1] and mind.concerns[0] in mind.minor:
        _move_on(mind)
    is_bargain = is_tempted and not mind.hard and mind.price <= TUNING.price.bargain * mind.reservation
    if is_bargain or (not mind.is_blocked() and (on_price or mind.counter)):
        mind.concerns = ()


def _move_on(mind: Mind) -> None:
    mind.concerns, mind.credit, mind.fitting = mind.concerns[1:], 0.0, ()
    mind.voiced = mind.asked = mind.half_answered = False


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


def _chance(mind: Mind, missteps: list[str], listening: bool, terms: Terms, population: Population) -> float:
    """The chance that it accepts now. It stands by its own bid, unless it has just been abused."""
    if meets_bid(mind):
        return float("insult" not in missteps and "manipulation" not in missteps)
    # Once they are haggling, people take a "final offer" as readily as any other.
    is_rushed = "pressure" in missteps and not mind.counter
    if mind.concerns or is_rushed or not (listening and mind.interested):
        return 0.0
    return chance_to_accept(mind, terms, population.profile) if mind.trust >= TUNING.trust.to_buy else 0.0


def _other_intent(mind: Mind, terms: Terms, population: Population, cut: bool) -> str:
    """What it does short of accepting. It bids only once nothing but the price is in the way."""
    if mind.patience <= 0 or mind.trust < TUNING.trust.to_stay:
        return "decline"
    if mind.concerns:
        role = population.roles[mind.concerns[0]]
        if role == "competitor" and not mind.voiced and mind.rival and mind.rival < mind.price:
            mind.new_rival, mind.named = True, max(mind.named, mind.rival)
        mind.price_raised |= role in ("value", "competitor")
        intent, mind.voiced, mind.asked = "insist" if mind.asked else "raise", True, not mind.fitting
        return intent
    if not mind.interested:
        return "decline"
    if meets_bid(mind) or chance_to_accept(mind, terms, population.profile) == 1:
        return "doubt"
    mind.counter = mind.named = next_bid(mind, terms, population.profile, cut)
    mind.price_raised = True
    return "hold" if mind.counter == mind.earlier_counter else "counter"
