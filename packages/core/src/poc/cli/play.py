"""`poc play`: play an episode yourself in the terminal."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from poc.cli import flags
from poc.cli.output import say
from poc.cli.replay import ending, show_events
from poc.errors import BadInput, IllegalMove

if TYPE_CHECKING:
    from poc.episodes.episode import Episode

_HELP = (
    "Type a whole move on one line, even where the rules show several. "
    "/hint suggests one, /rules repeats the rules, /undo takes one back, /quit ends."
)


def play(
    target: flags.TargetName,
    scenario: Annotated[str | None, Option(metavar="ID", help="Default: the first.")] = None,
    seed: flags.Seed = 0,
    seat: flags.Seat = None,
    others: flags.Others = None,
    model: flags.Model = None,
    customer: flags.Customer = None,
    voice: flags.Voice = None,
    reader: flags.Reader = None,
    domain: flags.Domain = None,
    option: flags.Options = None,
    simulator: flags.SimulatorId = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the record, for `poc replay`.")] = None,
) -> None:
    """Play an episode yourself in the terminal."""
    from poc.episodes.create import seat_players
    from poc.episodes.episode import Episode
    from poc.providers import ModelSession
    from poc.store.folder import write_atomically

    with ModelSession(model).active() as session:
        options = flags.simulator_options(option, customer, reader, voice=voice, domain=domain)
        chosen, plan = flags.checked_plan(
            target, simulator, options, session, seed=seed, seat=seat, others=others
        )
        players = seat_players(chosen.simulator, {**plan.others, plan.seat: None})
        game = _TerminalGame(Episode(chosen.simulator, chosen.scenario(scenario), seed, players), plan.seat)
        try:
            game.play()
        finally:
            if save:
                write_atomically(save, game.episode.record().model_dump_json(indent=1).encode())
                say(f"Wrote {save}", aside=True)


class _TerminalGame:
    """The interactive loop. It shows the prompt that an engine would get, printing only what is new."""

    def __init__(self, episode: Episode, seat: str) -> None:
        self.episode = episode
        self._seat = seat
        self._before: list[Episode] = []
        self._facts: dict[str, Any] = {}
        self._lines: list[dict[str, Any]] = []
        self._rules = ""
        self._said = ""

    def play(self) -> None:
        say(f"You are {self._seat}. {_HELP}", "bold")
        if not self.episode.done and not self.episode.to_move:
            self.episode.step()
        while not self.episode.done:
            self._show_changes()
            try:
                typed = input("> ").strip()
            except EOFError:
                typed = "/quit"
            if typed == "/quit":
                say("You left before the end.")
                return
            try:
                self._handle(typed)
            except BadInput as error:
                say(error, "red")
        self._show_changes()
        if outcome := self.episode.outcome(self._seat):
            say(ending(self._seat, outcome.reason, outcome.won, self.episode.returns[self._seat]), "bold")

    def _handle(self, typed: str) -> None:
        if typed == "/hint":
            hint = self.episode.simulator.say(self.episode.suggest(self._seat))
            say(hint.replace("\n", " "), "cyan")
        elif typed == "/rules":
            self._rules, self._facts = "", {}
        elif typed == "/undo" and self._before:
            self.episode, self._lines, self._said = self._before.pop(), [], ""
        elif typed.startswith("/"):
            say(_HELP)
        else:
            try:
                self._move(typed)
            except IllegalMove:
                if not (whole := self._continued(typed)):
                    raise
                say("That line belongs to your last move, which is played again with it.", "yellow")
                self.episode, self._lines = self._before.pop(), []
                self._move(whole)

    def _move(self, text: str) -> None:
        before = self.episode.fork()
        turns = self.episode.step({self._seat: text}).turns()
        self._before.append(before)
        self._said = turns[0].said[self._seat]
        told = {line["text"] for line in self.episode.prompt(self._seat).dialog_history}
        seen = [event for turn in turns for event in turn.events if self._seat in event.seen_by]
        show_events(event for event in seen if not any(event.text in text for text in told))

    def _continued(self, typed: str) -> str | None:
        """The last move with `typed` as its second line, if that is how the simulator would write it."""
        if not self._said or "\n" in self._said:
            return None
        simulator, whole = self.episode.simulator, f"{self._said}\n{typed}"
        try:
            written = simulator.say(simulator.parse(self._before[-1].view(self._seat), whole))
        except IllegalMove:
            return None
        return whole if written.lower().split() == whole.lower().split() else None

    def _show_changes(self) -> None:
        facts, lines, rules = self.episode.prompt(self._seat)
        if not self.episode.done:
            if rules != self._rules:
                say(rules, "dim")
            for name, value in facts.items():
                if not name.startswith("_") and self._facts.get(name) != value:
                    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                    say(f"  {name}: {shown}", "dim")
        continues = lines[: len(self._lines)] == self._lines
        for line in lines[len(self._lines) :] if continues else [x for x in lines if x not in self._lines]:
            if line["role"] != "agent" or not self._lines:
                say(f"{'you' if line['role'] == 'agent' else line['role']}: {line['text']}")
        self._facts, self._lines, self._rules = facts, lines, rules
