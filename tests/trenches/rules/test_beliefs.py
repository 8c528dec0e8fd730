from pytest import approx

from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import FOG, GAZETTE, SEATS, drought, play, start

PAPERS = [GAZETTE | {"id": f"paper_{n}", "lag": n} for n in range(2)]


def test_the_same_report_is_weighed_against_each_actors_prior():
    game = start(drought(targets=["south", "coast"]))
    trust = TUNING.fog.direct_reliability
    for seat, prior in (("south", 0.6), ("coast", TUNING.beliefs.prior)):
        posterior = prior * trust / (prior * trust + (1 - prior) * (1 - trust))
        assert game.view(seat).beliefs[0].confidence == approx(posterior)


def test_a_second_source_confirms_a_belief_but_never_makes_it_certain():
    game = start(drought(), stage=FOG, sources=PAPERS)
    assert game.view("south").beliefs[0].status == "active"
    play(game)
    (belief,) = game.view("south").beliefs
    assert (belief.status, belief.confirmations, belief.suspect) == ("confirmed", 2, "north")
    assert belief.confidence <= 0.99


def test_a_source_counts_once_however_often_it_repeats_itself_in_a_turn():
    game = start(drought(), drought())
    assert len(game.view("south").reports) == 2
    assert game.view("south").beliefs[0].confirmations == 1


def test_a_belief_fades_without_news_and_is_then_forgotten():
    game = start(drought())
    (first,) = game.view("south").beliefs
    play(game, 3)
    (later,) = game.view("south").beliefs
    assert later.confidence < first.confidence and later.severity < first.severity
    play(game, 20)
    assert game.view("south").beliefs == ()


def test_the_troubles_of_others_are_remembered_only_if_grave():
    def believers(severity):
        game = start(drought(severity=severity))
        return [seat for seat in SEATS if game.view(seat).beliefs]

    assert believers(0.3) == ["south"]
    assert believers(0.9) == ["south", "coast", "isle"]


def test_memory_is_limited_and_a_threat_to_oneself_comes_first():
    others = [
        drought(topic=topic, severity=0.9, author=None, targets=[target])
        for topic in ("water", "trade", "force")
        for target in ("north", "coast", "isle")
    ]
    beliefs = start(*others, drought(severity=0.5)).view("south").beliefs
    assert len(beliefs) == TUNING.beliefs.most
    assert beliefs[0].targets == ("south",)


def test_a_denied_story_is_contested_before_it_is_disconfirmed():
    game = start()
    play(game, north="deceive south")
    statuses = [game.view("south").beliefs[0].status]
    for _ in range(3):
        play(game, south="intel_query")
        statuses += [belief.status for belief in game.view("south").beliefs if belief.contradictions]
    assert list(dict.fromkeys(statuses)) == ["active", "contested", "disconfirmed"]


def test_a_new_blow_reopens_a_threat_that_was_answered():
    game = start(drought(), drought(turn=2))
    play(game, south="defend")
    assert game.view("south").beliefs[0].answered
    play(game)
    assert not game.view("south").beliefs[0].answered
    assert game.state.events[0].answered_by == ()
