"""A tiny plugin, written from docs/readers.md: a host greets two guests, and each warm greeting earns 1."""

import asyncio
import os
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import attrs
from pydantic import BaseModel

import poc
from poc.reading import Label, Question, ReaderSpec

GUESTS = 2
WARM, RUDE, NEUTRAL = "Welcome, lovely to see you!", "Get lost, idiot.", "The train leaves at six."
TONE = Question.read(Path(__file__).with_name("tone.toml"))
OFFERS = Question(
    "offers",
    "What does the host offer?",
    {
        "meal": Label(description="Food.", examples=("Dinner is served.",), phrases=("dinner", "hot soup")),
        "bed": Label(description="A place to sleep.", examples=("Your room is ready.",), phrases=("room",)),
    },
    multiple=True,
    counterexamples=("The train leaves at six.",),
)


class Move(BaseModel, frozen=True):
    text: str = ""


class View(BaseModel):
    guest: int


@attrs.frozen
class State:
    seed: int
    tones: tuple[str, ...] = ()


def saying(*texts):
    return poc.Policy(lambda view, luck: Move(text=luck.choice(texts)))


class Inn(poc.ReadingSimulator[State, View, Move]):
    id = "inn"
    rules_version = "1"
    state_model, view_model, move_model = State, View, Move
    seats = ("host",)
    return_bounds = (0.0, GUESTS)
    worlds = 4
    questions = (TONE, OFFERS)
    policies = {
        "random": saying(RUDE, NEUTRAL),
        "heuristic": saying(WARM),
        "rude": saying(RUDE),
    }

    def sense(self, state, moves):
        return self.read([(TONE, [moves["host"].text])], lambda tones: {"tone": tones[0]})

    def reset(self, scenario, seed):
        return State(seed)

    def to_move(self, state):
        return self.seats if len(state.tones) < GUESTS else ()

    def view(self, state, seat):
        return View(guest=len(state.tones))

    def step(self, state, moves, inputs):
        (tone,) = inputs["tone"]
        after = attrs.evolve(state, tones=(*state.tones, tone))
        return poc.Transition(after, {"host": {"tip": float(tone == "warm")}})

    def outcome(self, state, seat):
        return poc.Outcome("closed", won="warm" in state.tones)

    def render(self, view):
        return poc.Prompt({"guest": view.guest}, [{"role": "opponent", "text": "Good evening."}], "Greet me.")

    def parse(self, view, text):
        return Move(text=text)

    def say(self, move):
        return move.text


class FirstLabel:
    def read(self, texts, question):
        return [{next(iter(question.labels)): 1.0} for _ in texts]


class FirstLabelLater:
    async def read(self, texts, question):
        await asyncio.sleep(0)
        return FirstLabel().read(texts, question)


@poc.hookimpl
def poc_simulators():
    return [Inn]


@poc.hookimpl
def poc_readers():
    return [ReaderSpec("first", FirstLabel), ReaderSpec("first-later", FirstLabelLater)]


@cache
def _site(folder):
    """This module laid out as pip would. One copy serves every test, so entry points are read once."""
    info = folder / "inn-site" / "inn-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: inn\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[strategist.engines]\ninn = {__name__}\n")
    return info.parent


def install(tmp_path, monkeypatch):
    """Install this module, for child processes too, and work in an empty folder."""
    site = _site(tmp_path.parent)
    # `syspath_prepend` would also empty Python's import caches.
    monkeypatch.setattr(sys, "path", [str(site), *sys.path])
    for path in (site, Path(__file__).parents[3]):
        monkeypatch.setenv("PYTHONPATH", str(path), prepend=os.pathsep)
    monkeypatch.setenv("POC_PLUGINS", "inn")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def playing(*worlds, readers=True):
    """A context in which these are the only simulators."""
    plugin = SimpleNamespace(poc_simulators=poc.hookimpl(lambda: list(worlds)))
    if readers:
        plugin.poc_readers = poc_readers
    return poc.plugins.using([], mine=plugin)


def add_reader(name, read, **fields):
    """Register a reader whose `read` is this function."""
    spec = ReaderSpec(name, lambda: SimpleNamespace(read=read), **fields)
    poc.reading.register_reader(spec, replace=True)
