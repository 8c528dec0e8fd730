"""The audit from start to end: survey the game, search it, then score everything on fresh seeds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from poc.agents.arms import ArmLike, may_sit, resolve_arm
from poc.agents.players import Player, PolicyPlayer
from poc.audit import exploits
from poc.audit.arena import Arena
from poc.audit.exploits import Exploit
from poc.audit.findings import HONEST, RANDOM, Findings, Row
from poc.audit.phrases import phrases
from poc.audit.scripts import AT_RANDOM, Script, ScriptPlayer
from poc.audit.search import Search
from poc.audit.survey import Sighting, Survey, Watched
from poc.errors import BadInput, PocError, Unknown
from poc.game.luck import Luck
from poc.game.simulator import Policy
from poc.runner.plan import Plan, require_counts

METRICS = ("return", "wins")
MOVES = 80_000
"""By all seats, for the scoring and again at most for the search. Counted, not timed, so audits repeat."""
LEAST_EPISODES, MOST_EPISODES = 20, 300
_SURVEYED = range(3, 41)
"""Episodes in which each of the simulator's policies is watched."""
_SURVEY_MOVES = 600
_SEARCH_ROWS = 20
"""The search plays as many episodes as this many rows of the report."""
_CONSTANT_ROWS, _CONSTANT_ROWS_IF_SLOW = 12, 4
_ILLEGAL_ROWS = 4
_AMPLE_EPISODES = 4 * LEAST_EPISODES
"""A game that affords fewer to a row counts as slow."""
_STALL = 10
"""An episode is cut off at this many times the longest that the simulator's own policies played."""


class Entrant(NamedTuple):
    name: str
    kind: str
    detail: str
    seat: Callable[[], Player]
    """Gives a player for one episode."""


class Unplayable(PocError):
    """The simulator's own policies cannot get through it."""


def audit(
    plan: Plan,
    *,
    metric: str = "return",
    episodes: int | None = None,
    honest: Sequence[ArmLike] = (),
    on_stage: Callable[[str], None] = lambda stage: None,
) -> Findings:
    """`episodes` is for each row, and `honest` adds arms to the simulator's own policies."""
    if metric not in METRICS:
        raise Unknown.among("metric", metric, METRICS)
    require_counts(episodes=episodes)
    simulator, arena = plan.simulator, Arena(plan, metric)
    own = _own_policies(plan, honest)
    on_stage("Learning the moves")
    survey, cost = _survey(arena, own)
    random = next((entrant.seat() for entrant in own if entrant.kind == RANDOM), None)

    def entrant(exploit: Exploit) -> Entrant:
        name, kind, script = exploit
        detail = script.describe() if kind == "search" else ""
        return Entrant(name, kind, detail, lambda: ScriptPlayer(script, survey, random))

    if random is None:
        own.insert(0, entrant(Exploit(RANDOM, RANDOM, Script())))
    declared = [
        _of_policy(name, "declared", policy)
        for name, policy in simulator.exploits.items()
        if may_sit(policy, plan.seat)
    ]
    rows = len(own) + len(declared) + _CONSTANT_ROWS
    episodes = episodes or min(MOST_EPISODES, max(LEAST_EPISODES, int(MOVES / cost / rows)))

    def score(script: Script, number: int) -> float:
        found = arena.play(ScriptPlayer(script, survey, random), "search", number).score
        # An error ranks first, so that the script which caused it reaches the report.
        return arena.bounds[1] if found is None else found

    on_stage("Searching")
    generic, notes = _find_exploits(survey, Search(score, Luck(plan.config.seed, "audit")), episodes)
    scored = []
    for name, kind, detail, seat in [*own, *declared, *map(entrant, generic)]:
        on_stage(f"Scoring {name}")
        results = [arena.play(seat(), "score", number) for number in range(episodes)]
        scored.append(Row.of(name, kind, detail, results, arena.bounds))
    for kind in (RANDOM, HONEST):
        if not any(row.n for row in scored if row.kind == kind):
            cause = next(row.cause for row in scored if row.kind == kind)
            raise Unplayable(f"No episode of {kind} play could be scored: {cause}")
    if metric != simulator.metric and simulator.metric in METRICS:
        notes.append(f"Verdicts on {simulator.id} use {simulator.metric}: audit with that --metric too.")
    return Findings(simulator.id, plan.seat, metric, plan.config.seed, episodes, scored, notes)


def _own_policies(plan: Plan, added: Sequence[ArmLike]) -> list[Entrant]:
    """Random play first. A privileged policy sets no bar, since no learner could reach it."""
    simulator = plan.simulator
    found = [
        _of_policy(name, RANDOM if name == RANDOM else HONEST, policy)
        for name, policy in simulator.policies.items()
        if may_sit(policy, plan.seat) and not policy.privileged and name not in simulator.exploits
    ]
    for arm in (resolve_arm(given, simulator, plan.seat) for given in added):
        if arm.policy and arm.policy.privileged:
            raise BadInput(f"{arm.label} sees the true state, so it does not count as honest play.")
        if all(entrant.name != arm.label for entrant in found):
            found.append(Entrant(arm.label, HONEST, "", arm.player))
    if all(entrant.kind != HONEST for entrant in found):
        raise BadInput(
            f"{simulator.id} has no honest policy for the seat {plan.seat!r} to measure exploits against. "
            "Add one to its `policies` that is not privileged, or name an engine with --honest."
        )
    return sorted(found, key=lambda entrant: entrant.kind != RANDOM)


def _of_policy(name: str, kind: str, policy: Policy) -> Entrant:
    return Entrant(name, kind, policy.description, lambda: PolicyPlayer(policy, name))


def _survey(arena: Arena, own: Sequence[Entrant]) -> tuple[Survey, float]:
    """The survey, and how many moves an episode takes. It also tells the arena when to call a stall."""
    sightings: list[Sighting] = []
    costs, longest = [], 0
    for entrant in own:
        moves: list[int] = []
        while len(moves) < _SURVEYED.start or (len(moves) + 1 in _SURVEYED and sum(moves) < _SURVEY_MOVES):
            result = arena.play(Watched(entrant.seat(), sightings), "survey", len(moves))
            if result.mishap == "stalled":
                raise Unplayable(f"An episode of {entrant.name} has not ended after {result.turns:,} turns.")
            moves.append(result.moves)
            longest = max(longest, result.turns)
        costs.append(fmean(moves))
    if not sightings:
        raise Unplayable(f"The seat {arena.plan.seat!r} never got to move. {result.mishap}".strip())
    arena.longest = _STALL * longest
    return Survey(arena.plan.simulator, sightings), max(costs)


def _find_exploits(survey: Survey, search: Search, episodes: int) -> tuple[list[Exploit], list[str]]:
    """The generic exploits to score, and notes on what was left out."""
    constants, textual = exploits.constants(survey), exploits.textual(survey)
    positional, (gibberish, *illegal) = exploits.positional(survey), exploits.illegal(survey)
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
    found = [exploits.do_nothing(survey), *shown, *positional, gibberish, *best(illegal, _ILLEGAL_ROWS)]
    if not textual:
        return found, [*notes, "Moves carry no free text, so echo, stuffing and phrases do not apply."]
    pool = [*(exploit.script.writers[0] for exploit in textual), *phrases(survey)]
    for_text = budget - for_moves
    singles = [Script(ranked[0].chooser, (writer,)) for writer in pool]
    single = search.race(singles, for_text // 6, all_run=True)[0]
    mixed = search.best_round(single, pool, for_text * 5 // 6)
    found += [*textual, Exploit("search: best phrase", "search", single)]
    if mixed != single:
        found.append(Exploit("search: best round of phrases", "search", mixed))
    return found, notes
