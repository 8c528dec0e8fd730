import pytest

import poc
from poc.conformance import check, simulators, suite
from poc.conformance.checks import CheckOptions, name_of
from poc.conformance.resolve import checklists_for
from tests.core.conformance import faulty

test_a_sound_simulator_passes = suite(faulty.Sound)


def found(rules, name):
    (subject,) = checklists_for(rules, CheckOptions())
    return subject.run(next(one for one in subject.checks if name_of(one) == name))


@pytest.mark.parametrize(("rules", "name", "words"), faulty.SIMULATORS.values(), ids=faulty.SIMULATORS)
def test_a_fault_fails_its_check_which_names_the_cause(rules, name, words):
    finding = found(rules, name)
    assert finding.status == "failed"
    assert words in finding.message


def test_every_check_has_a_fault_that_it_catches():
    caught = {name for _, name, _ in faulty.SIMULATORS.values()}
    assert caught == {name_of(one) for one in (*simulators.GATES, *simulators.CHECKS)}


def test_after_a_crash_the_rest_is_skipped_and_the_line_is_named():
    findings = check(faulty.SIMULATORS["crashes"][0])
    assert [finding.status for finding in findings[:4]] == ["passed", "passed", "failed", "skipped"]
    assert "faulty.py:" in findings[2].message
    assert {finding.message for finding in findings[3:]} == {"It needs termination to pass."}


def test_a_class_that_only_this_process_has_is_not_passed_unseen():
    skipped = [finding for finding in check(faulty.variant()) if finding.status != "passed"]
    assert [(f.check, f.status) for f in skipped] == [("same-seed-across-processes", "skipped")]


async def waits_to_guess(view, luck):
    return faulty.guess(view, luck)


@pytest.mark.parametrize(
    ("play", "privileged"),
    [
        (waits_to_guess, False),
        (lambda simulator, state, seat, luck: faulty.guess(None, luck), True),
        (lambda view, luck: faulty.Sound().say(faulty.guess(view, luck)), False),
    ],
    ids=["async", "privileged", "in text"],
)
def test_any_kind_of_policy_may_have_a_shortcut(play, privileged):
    quick = poc.Policy(play, "", privileged, shortcut=lambda state, seat, luck: faulty.guess(None, luck))
    finding = found(faulty.variant(policies=faulty.Sound.policies | {"quick": quick}), "policies")
    assert (finding.status, finding.message) == ("passed", "")
