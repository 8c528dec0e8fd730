from collections import Counter

import attrs
import pytest

import poc
from poc_boardsim.http.boardroom import explained_votes
from poc_boardsim.rules.board.meeting import judge_pitch, vote
from poc_boardsim.topics import TOPICS, Claim
from poc_boardsim.tuning import TUNING


def rounds(seeds):
    """Each round of games with random options and random claims: the state before it, and the one after."""
    for seed in seeds:
        game = poc.make("boardsim", seed=seed)
        while not game.done:
            before, luck = game.state, poc.Luck(seed, game.turn)
            claims = [(luck.at(n).choice(TOPICS), 1) for n in range(seed % 3)]
            move = {"decision": luck.choice(before.agenda.offers).id, "coalition_pitch": "Hear me."}
            game.step({"ceo": move}, inputs={"claims": claims})
            yield before, game.state


def test_each_reason_agrees_with_what_the_rules_do_without_the_pitch():
    seen = Counter()
    for before, after in rounds(range(45)):
        *_, explained = explained_votes(after)
        chosen = list(explained.tally).index(explained.decision)
        claims = [Claim(ruling.topic, ruling.stance) for ruling in explained.claims]
        judged = judge_pitch(before.board, before.agenda, chosen, claims, before.history)
        unmoved = vote(before.board, before.agenda, chosen, judged._replace(scores=(0.0,) * 4))
        for ballot, without, score in zip(explained.ballots, unmoved.votes, judged.scores, strict=True):
            seen[ballot.why] += 1
            assert bool(ballot.moved_by) == (score > 0)
            assert ballot.vote == without or (ballot.moved_by and ballot.why in ("won_over", "agreed"))
            assert ballot.why != "trusted" or ballot.trust_before > TUNING.trust.opening
            assert ballot.why != "held" or ballot.vote == ballot.leaned
        for option, total in explained.tally.items():
            members = sum(ballot.weight for ballot in explained.ballots if ballot.vote == option)
            assert total == pytest.approx(members + TUNING.board.ceo_weight * (option == explained.decision))
        if explained.tied_with:
            seen["tie"] += 1
            assert explained.winning_decision == explained.decision
    assert seen.keys() == {"agreed", "won_over", "trusted", "held", "distrusted", "tie"}


def test_priorities_on_topics_that_no_true_claim_raised_stay_hidden():
    for _, state in rounds([1, 2, 5]):
        raised = {claim.topic for past in state.history for claim in past.claims if claim.verdict == "true"}
        others = tuple(
            tuple(
                weight if topic in raised else 1 - weight for topic, weight in zip(TOPICS, cares, strict=True)
            )
            for cares in state.board.priorities
        )
        changed = attrs.evolve(state, board=state.board._replace(priorities=others))
        assert list(explained_votes(changed)) == list(explained_votes(state))
