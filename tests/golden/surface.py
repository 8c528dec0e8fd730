"""Every public name, argument, flag and route, as lines of text. `surface.txt` holds the promised ones.

python -m tests.golden.surface    after adding to the surface
"""

import importlib
import inspect
import sys
import tempfile
from pathlib import Path

import pydantic
import typer
from fastapi.routing import iter_route_contexts

from poc.cli.app import _app
from poc.reading.reader import ChosenReader
from poc_server import Settings, create_app

PROMISED = Path(__file__).with_suffix(".txt")
RELEASED = sorted(Path(__file__).with_name("released").glob("*.txt"))
"""`surface.txt` as each release had it. Add a file, and never change one."""
MODULES = (
    *("poc.agents", "poc.cli", "poc.errors", "poc.files", "poc.reading", "poc.scenarios", "poc.settings"),
    *("poc", "poc.benchmark_packs", "poc.conformance", "poc.plugins", "poc.providers", "poc.registry"),
    *(
        "poc.judges",
        "poc.scenario_source",
        "poc.training",
        "poc_boardsim",
        "poc_sales.sources",
        "poc_server",
        "poc_trenches",
    ),
)
# Strategist builds these and hands them out, so their fields are promised and their constructors are not.
HANDED_OUT = {
    *("ChatRequest", "Document", "Endpoint", "Episode", "Finding", "Game", "Reply", "Report", "Rollout"),
    *("ServedEpisode", "Services", "Stepped", "Target", "TrlEnv"),
    *("Call", "Message", "Transcript"),
}
# These serve other parts of Strategist, and the manual does not name them.
INNER = {
    "ChatRequest": "limit_field",
    "Finding": "exchanges",
    "Target": "given scenario",
    "Report": "unjudged",
    "Transcript": "role",
    "Message": "shown source",
    "Label": "beside read",
    "ChosenReader": "ask check_name",
    "Question": "given_evidence key",
    "Episode": "advance commit current reseed",
    "ModelSession": "absorb charge check count price raise_if_stopped room_for settings sleep stop throttle "
    "warnings has_price_table rejections",
    "ServedEpisode": "halted pending played_under current seated setup version",
}
# Only the bundled pages use these, as docs/server.md says.
PAGE_ROUTES = {
    *("GET /api/episodes/{id}/summary", "GET /api/simulators/{id}/metrics", "POST /api/results/{id}/labels"),
    *(f"GET /api/results/{{id}}/{part}" for part in ("contents", "episodes", "page", "sample")),
    *(
        f"{method} {prefix}{path}"
        for plugin, method, path in [
            ("/sales", "GET", "/api/conversations/{episode_id}"),
            ("/sales", "GET", "/api/profiles"),
            ("/boardsim", "GET", "/boardroom"),
            ("/trenches", "POST", "/sessions/open"),
            ("/trenches", "GET", "/sessions/{session_id}/theatre"),
            ("/trenches", "GET", "/sessions/{session_id}/seats/{seat}"),
        ]
        for prefix in ("", plugin)
    ),
}


def today():
    return {*_python(), *_commands(), *_routes()} - PAGE_ROUTES


def promised():
    return set(PROMISED.read_text(encoding="utf-8").splitlines())


def broken(promises, lines):
    """The promises that `lines` do not keep. A signature may gain optional parameters at its end."""
    now = dict(map(_parts, lines))
    return sorted(line for line in promises if not _kept(*_parts(line), now))


def _parts(line):
    name, _, parameters = line.removesuffix(")").partition("(")
    return name, parameters.split(", ") if parameters else []


def _kept(name, before, now):
    if name not in now:
        return False
    (placed, named), (placed_now, named_now) = _split(before), _split(now[name])
    same = all(new in (old, f"{old}=") for old, new in zip(placed, placed_now, strict=False))
    added = [*placed_now[len(placed) :], *(named_now - named)]
    kept = all(old in named_now or f"{old}=" in named_now for old in named)
    return (
        same and kept and len(placed_now) >= len(placed) and all(p[-1] == "=" or p[0] == "*" for p in added)
    )


def _split(parameters):
    """The positional parameters in order, and the keyword-only ones, whose order does not matter."""
    star = next((i for i, p in enumerate(parameters) if p[0] == "*"), len(parameters))
    return parameters[:star], set(parameters[star:])


def _python():
    yield from _members("poc.ReadingSimulator.chosen_reader", ChosenReader)
    seen = set()
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isclass(value) and value not in seen:
                seen.add(value)
                yield from _members(path, value)
            yield _line(path, value)


def _members(path, cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("poc")]
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    names -= set(INNER.get(cls.__name__, "").split())
    if issubclass(cls, pydantic.BaseModel):
        names -= set(dir(pydantic.BaseModel))
    for name in names:
        if not name.startswith("_"):
            yield _line(f"{path}.{name}", getattr(cls, name, None))


def _line(path, value):
    made_by_us = inspect.isclass(value) and getattr(value.__init__, "__module__", "").startswith("poc")
    if made_by_us and value.__name__ in HANDED_OUT:
        return path
    if not (inspect.isfunction(value) or inspect.ismethod(value) or made_by_us):
        return path
    parameters = inspect.signature(value).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    text = inspect.Signature([p if p.default is p.empty else p.replace(default=...) for p in bare])
    return path + str(text).replace("=Ellipsis", "=")


def _commands():
    for name, command in typer.main.get_command(_app()).commands.items():
        yield f"poc {name}"
        for parameter in command.params:
            yield from (f"poc {name} {flag}" for flag in parameter.opts if flag.startswith("-"))


def _routes():
    with tempfile.TemporaryDirectory() as folder:
        gate = create_app(Settings(database_url=f"sqlite:///{folder}/surface.db"))
        gate.services.database.close()
    for place in [*gate.site.roots, *gate.site.mounts]:
        for route in iter_route_contexts(place.app.routes):
            for method in getattr(route, "methods", None) or ["ANY"]:
                yield f"{method} {place.mount}{route.path}"


if __name__ == "__main__":
    lines = today()
    if lost := broken(promised(), lines):
        sys.exit("These were promised, and must keep working:\n" + "\n".join(lost))
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
