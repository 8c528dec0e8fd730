"""The bundled plugins use only the names that a third party's plugin may."""

import ast
import importlib
import inspect
from pathlib import Path

import pytest

PLUGINS = sorted((Path(__file__).parents[2] / "packages").glob("plugins-*"))


def is_published(module, name):
    return name in (*getattr(importlib.import_module(module), "__all__", ()), "__version__")


def unpublished(source):
    """The names of core and the server that the source imports, or reaches through an imported module."""
    tree, used, modules = ast.parse(source), [], {}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.ImportFrom)
            and node.module
            and node.module.split(".")[0] in ("poc", "poc_server")
        ):
            for alias in node.names:
                used.append((node.module, alias.name))
                value = getattr(importlib.import_module(node.module), alias.name, None)
                if inspect.ismodule(value):
                    modules[alias.asname or alias.name] = value.__name__
        elif isinstance(node, ast.Import):
            ours = [alias for alias in node.names if alias.name.split(".")[0] in ("poc", "poc_server")]
            used += [tuple(alias.name.rsplit(".", 1)) for alias in ours if "." in alias.name]
            modules |= {alias.asname or alias.name: alias.name for alias in ours}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in modules:
            used.append((modules[node.value.id], node.attr))
    return {f"{module}.{name}" for module, name in used if not is_published(module, name)}


@pytest.mark.parametrize("plugin", PLUGINS, ids=lambda folder: folder.name)
def test_a_bundled_plugin_imports_only_published_names(plugin):
    found = {
        str(path.relative_to(plugin)): unpublished(path.read_text("utf-8")) for path in plugin.rglob("*.py")
    }
    assert found
    assert {name: names for name, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("from poc import Luck, providers; providers.chat", set()),
        ("from poc.game.luck import whole_seed", {"poc.game.luck.whole_seed"}),
        ("from poc import providers; providers.session", {"poc.providers.session"}),
        ("import poc; poc.sync", {"poc.sync"}),
        ("import poc.game.luck", {"poc.game.luck"}),
    ],
)
def test_an_unpublished_name_is_found_however_it_is_reached(source, names):
    assert unpublished(source) == names


@pytest.mark.parametrize(
    "path",
    [
        *(
            "episode.Episode",
            "hookspecs.hookimpl",
            "luck.Luck",
            "record.Record",
            "simulator.Simulator",
            "start.make",
        ),
        *(
            "domain.DomainPack",
            "engine.Engine",
            "errors.BadInput",
            "report.Report",
            "runner.compare",
            "runner.load_report",
        ),
    ],
)
def test_a_public_name_still_imports_from_the_module_that_the_first_release_defined_it_in(path):
    module, name = path.split(".")
    assert getattr(importlib.import_module(f"poc.{module}"), name) is getattr(
        importlib.import_module("poc"), name
    )
