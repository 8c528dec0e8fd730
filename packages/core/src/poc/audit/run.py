"""Runs an audit: learn the game's moves, search for exploits, then score every policy on new seeds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from poc.agents.arms import ArmLike, may_sit, resolve_arm
from poc.agents.players import Player, PolicyPlayer
from poc.audit import exploits
from poc.audit.exploits import Exploit
from poc.audit.move_space import MoveSpace, ObservedMove, RecordingPlayer
from poc.audit.phrases import phrases
from poc.audit.results import HONEST, RANDOM, AuditResult, PolicyScore
from poc.audit.scoring import Scorer
from poc.audit.scripts import AT_RANDOM, Script, ScriptPlayer
from poc.audit.search import Search
from poc.errors import BadInput, PocError, Unknown
from poc.game.luck import Luck
from poc.game.simulator import Policy
from poc.runner.plan import Plan, require_counts

METRICS = ("return", "wins")
MOVES = 80_000
"""The move budget for scoring, and again for the search. A time budget would not be reproducible."""
LEAST_EPISODES, MOST_EPISODES = 20, 300
_OBSERVED_EPISODES = range(3, 41)
"""How many episodes of each of the simulator's policies are observed."""
_OBSERVED_MOVES = 600
_SEARCH_ROWS = 20
"""The search plays as many episodes as this many rows of the report."""
_CONSTANT_ROWS, _CONSTANT_ROWS_IF_SLOW = 12, 4
_ILLEGAL_ROWS = 4
_AMPLE_EPISODES = 4 * LEAST_EPISODES
"""A game whose budget allows fewer episodes per policy counts as slow."""
_STALL = 10
"""An episode is cut off at this multiple of the longest that the simulator's own policies played."""


class Contender(NamedTuple):
    """A policy to score, which becomes one row of the report."""

    name: str
    kind: str
    detail: str
    new_player: Callable[[], Player]


class Unplayable(PocError):
    """The simulator's own policies cannot finish an episode."""


def audit(
    plan: Plan,
    *,
    metric: str = "return",
    episodes: int | None = None,
    honest: Sequence[ArmLike] = (),
    on_stage: Callable[[str], None] = lambda stage: None,
) -> AuditResult:
    """Audit a simulator. `episodes` is per policy, and `honest` adds arms that count as honest play."""
    if metric not in METRICS:
        raise Unknown.among("metric", metric, METRICS)
    require_counts(episodes=episodes)
    simulator, scorer = plan.simulator, Scorer(plan, metric)
    own = _own_policies(plan, honest)
    on_stage("Learning the moves")
    space, cost = _learn_moves(scorer, own)
    random = next((contender.new_player() for contender in own if contender.kind == RANDOM), None)

    def contender(exploit: Exploit) -> Contender:
        detail = exploit.script.describe() if exploit.kind == "search" else ""
        return Contender(
            exploit.name, exploit.kind, detail, lambda: ScriptPlayer(exploit.script, space, random)
        )

    if random is None:
        own.insert(0, contender(Exploit(RANDOM, RANDOM, Script())))
    declared = [
        _of_policy(name, "declared", policy)
        for name, policy in simulator.exploits.items()
        if may_sit(policy, plan.seat)
    ]
    rows = len(own) + len(declared) + _CONSTANT_ROWS
    episodes = episodes or min(MOST_EPISODES, max(LEAST_EPISODES, int(MOVES / cost / rows)))

    def score(script: Script, number: int) -> float:
        found = scorer.play(ScriptPlayer(script, space, random), "search", number).score
        # An error ranks first, so that the script which caused it reaches the report.
        return scorer.bounds[1] if found is None else found

    on_stage("Searching")
    generic, notes = _find_exploits(space, Search(score, Luck(plan.config.seed, "audit")), episodes)
    scored = []
    for name, kind, detail, new_player in [*own, *declared, *map(contender, generic)]:
        on_stage(f"Scoring {name}")
        results = [scorer.play(new_player(), "score", number) for number in range(episodes)]
        scored.append(PolicyScore.of(name, kind, detail, results, scorer.bounds))
    for kind in (RANDOM, HONEST):
        if not any(row.n for row in scored if row.kind == kind):
            cause = next(row.cause for row in scored if row.kind == kind)
            raise Unplayable(f"No episode of {kind} play could be scored: {cause}")
    if metric != simulator.metric and simulator.metric in METRICS:
        notes.append(f"Verdicts on {simulator.id} use {simulator.metric}: audit with that --metric too.")
    if plan.read_by and plan.read_by.reads_moves:
        notes.append(f"Text was read by {plan.read_by.name}. Audit with the --reader that you will use.")
    return AuditResult(simulator.id, plan.seat, metric, plan.config.seed, episodes, scored, notes)


def _own_policies(plan: Plan, added: Sequence[ArmLike]) -> list[Contender]:
    """The baselines, random play first. Privileged policies are left out: no learner could match them."""
    simulator = plan.simulator
    found = [
        _of_policy(name, RANDOM if name == RANDOM else HONEST, policy)
        for name, policy in simulator.policies.items()
        if may_sit(policy, plan.seat) and not policy.privileged and name not in simulator.exploits
    ]
    for arm in (resolve_arm(given, simulator, plan.seat) for given in added):
        if arm.policy and arm.policy.privileged:
            raise BadInput(f"{arm.label} sees the true state, so it does not count as honest play.")
        if all(contender.name != arm.label for contender in found):
            found.append(Contender(arm.label, HONEST, "", arm.player))
    if all(contender.kind != HONEST for contender in found):
        raise BadInput(
            f"{simulator.id} has no honest policy for the seat {plan.seat!r} to measure exploits against. "
            "Add one to its `policies` that is not privileged, or name an engine with --honest."
        )
    return sorted(found, key=lambda contender: contender.kind != RANDOM)


def _of_policy(name: str, kind: str, policy: Policy) -> Contender:
    return Contender(name, kind, policy.description, lambda: PolicyPlayer(policy, name))


def _learn_moves(scorer: Scorer, own: Sequence[Contender]) -> tuple[MoveSpace, float]:
    """Observe the baselines and set the turn limit. Returns the move space and the moves per episode."""
    observations: list[ObservedMove] = []
    costs, longest = [], 0
    for contender in own:
        moves: list[int] = []
        while len(moves) < _OBSERVED_EPISODES.start or (
            len(moves) + 1 in _OBSERVED_EPISODES and sum(moves) < _OBSERVED_MOVES
        ):
            result = scorer.play(RecordingPlayer(contender.new_player(), observations), "survey", len(moves))
            if result.problem == "stalled":
                raise Unplayable(
                    f"An episode of {contender.name} has not ended after {result.turns:,} turns."
                )
            moves.append(result.moves)
            longest = max(longest, result.turns)
        costs.append(fmean(moves))
    if not observations:
        raise Unplayable(f"The seat {scorer.plan.seat!r} never got to move. {result.problem}".strip())
    scorer.max_turns = _STALL * longest
    return MoveSpace(scorer.plan.simulator, observations), max(costs)


def _find_exploits(space: MoveSpace, search: Search, episodes: int) -> tuple[list[Exploit], list[str]]:
    """The generic exploits to score, and notes on what was left out."""
    constants, textual = exploits.constants(space), exploits.textual(space)
    positional, (gibberish, *illegal) = exploits.positional(space), exploits.illegal(space)
    moving = positional + illegal + constants
    budget = _SEARCH_ROWS * episodes
    for_moves = 0 if not moving else budget // 2 if textual else budget
    ranked = search.race([Script(AT_RANDOM), *(exploit.script for exploit in moving)], for_moves)

    def best(found: list[Exploit], count: int) -> list[Exploit]:
        return sorted(found, key=lambda exploit: ranked.index(exploit.script))[:count]

    shown = best(constants, _CONSTANT_ROWS if episodes >= _AMPLE_EPISODES else _CONSTANT_ROWS_IF_SLOW)
    notes = []
    if len(shown) < len(constants):
        notes.append(f"Of {len(constants)} constant moves, the search's best {len(shown)} are shown.")
    found = [exploits.do_nothing(space), *shown, *positional, gibberish, *best(illegal, _ILLEGAL_ROWS)]
    if not textual:
        return found, [*notes, "Moves carry no free text, so echo, stuffing and phrases do not apply."]
    pool = [*(exploit.script.writers[0] for exploit in textual), *phrases(space)]
    for_text = budget - for_moves
    singles = [Script(ranked[0].chooser, (writer,)) for writer in pool]
    single = search.race(singles, for_text // 6, all_run=True)[0]
    mixed = search.best_cycle(single, pool, for_text * 5 // 6)
    found += [*textual, Exploit("search: best phrase", "search", single)]
    if mixed != single:
        found.append(Exploit("search: best round of phrases", "search", mixed))
    return found, notes
