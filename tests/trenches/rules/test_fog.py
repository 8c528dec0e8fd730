from pytest import approx

from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import FOG, GAZETTE, SEATS, SPY, drought, play, start

PROMPT = GAZETTE | {"lag": 0}


def first_reports(event, source, seat="south", seeds=40):
    """What one seat is told at the opening, over many seeds."""
    games = (start(event, seed=seed, stage=FOG, sources=[source]) for seed in range(seeds))
    return [report for game in games for report in game.view(seat).reports]


def test_without_fog_everyone_gets_the_truth_at_once():
    game = start(drought(visibility="private"))
    (event,) = game.state.events
    play(game)
    for view in map(game.view, SEATS):
        assert [(report.suspect, report.severity) for report in view.reports] == [("north", event.severity)]
        assert (view.gauges["tension"], view.obscured) == (game.state.levels["tension"], ())


def test_a_report_arrives_after_its_sources_lag():
    game = start(drought(), stage=FOG, sources=[GAZETTE | {"lag": 2}])
    play(game)
    assert game.view("south").reports == game.view("south").beliefs == ()
    play(game)
    assert [(report.as_of, report.received) for report in game.view("south").reports] == [(0, 2)]


def test_the_target_of_a_move_sees_it_before_anyone_reads_of_it():
    game = start(stage=FOG)
    play(game, north="sanction south")
    assert [report.source for report in game.view("south").reports] == ["direct"]
    assert game.view("isle").reports == ()


def test_an_open_source_misses_private_events_and_about_half_of_the_mixed_ones():
    assert len(first_reports(drought(), PROMPT, seeds=10)) == 10
    assert 10 < len(first_reports(drought(visibility="mixed"), PROMPT)) < 30
    assert not first_reports(drought(visibility="private"), PROMPT, seeds=10)


def test_an_open_source_skips_slight_events_and_other_topics():
    assert not first_reports(drought(severity=0.15), PROMPT, seeds=1)
    assert not first_reports(drought(), PROMPT | {"topics": ["trade"]}, seeds=1)


def test_a_covert_source_finds_private_threats_but_often_not_their_author():
    assert {report.suspect for report in first_reports(drought(visibility="private"), SPY)} == {"north", None}


def test_a_covert_source_serves_only_its_readers():
    assert not first_reports(drought(), SPY, seat="coast", seeds=1)
    assert not first_reports(drought(targets=["coast"]), SPY, seeds=1)


def test_a_biased_source_exaggerates():
    plain, biased = (first_reports(drought(severity=0.4), PROMPT | {"bias": b}, seeds=1)[0] for b in (0, 0.5))
    assert biased.severity == approx(1.5 * plain.severity)


def test_an_unreliable_source_sometimes_denies_the_truth_or_blames_the_innocent():
    reports = first_reports(drought(), PROMPT | {"reliability": 0.51})
    assert any(report.denies for report in reports)
    assert {report.suspect for report in reports if not report.denies} == {"north", "coast", "isle"}


def test_under_fog_gauges_are_noisy_and_some_metrics_are_the_late_public_figure():
    game, obscured = start(drought(targets=[]), stage=FOG), 0
    for _ in range(8):
        play(game)
        state, view = game.state, game.view("south")
        assert 0 < abs(view.gauges["tension"] - state.public["tension"]) <= TUNING.fog.gauge_noise
        for metric, value in view.metrics.items():
            assert value == (state.public if metric in view.obscured else state.levels)[f"south.{metric}"]
        obscured += len(view.obscured)
    assert 0 < obscured < 12


def test_a_view_keeps_only_the_latest_reports():
    game = start()
    play(game, 6, north="mobilize south", south="mobilize north", isle="mobilize south")
    reports = game.view("coast").reports
    assert (len(reports), reports[-1].received) == (TUNING.fog.reports_kept, 6)
