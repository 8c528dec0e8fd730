"""Assembles the command line from what core and the plugins provide through `poc_commands`."""

from __future__ import annotations

import argparse
import gc
import io
import logging
import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Annotated, Any, NoReturn

import typer

import poc
from poc.agents.registry import NotRunnable
from poc.cli.output import Exit, say
from poc.errors import BadInput, PocError, Unknown
from poc.plugins import manager
from poc.plugins.catalog import Catalog

_GC_THRESHOLD = 50_000
_SHUTDOWN_S = 2.0


def command_name(function: Callable[..., Any]) -> str:
    """The command's name. Outer underscores are dropped, so a function `import_` becomes `import`."""
    return function.__name__.strip("_").replace("_", "-")


@lru_cache
def _checked_name(function: Callable[..., Any]) -> str:
    """The command's name. A plugin's command is first built alone, so a broken one cannot break the rest."""
    if not function.__module__.startswith("poc.cli."):
        trial = typer.Typer()
        trial.command()(function)
        typer.main.get_command(trial)
    return command_name(function)


COMMANDS: Catalog[Callable[..., Any]] = Catalog(
    "poc_commands", "command", key=_checked_name, accepts=callable
)


def script() -> NoReturn:
    """The entry point of `poc`. It runs `main`, and exits even if a hung engine left a thread running."""
    # Play makes many small objects and few cycles. Python's default collects far too often for that.
    gc.set_threshold(_GC_THRESHOLD)
    try:
        main()
    except SystemExit as ended:
        if sum(not thread.daemon for thread in threading.enumerate()) > 1:
            sys.stdout.flush()
            timer = threading.Timer(_SHUTDOWN_S, os._exit, [int(ended.code or 0)])
            timer.daemon = True
            timer.start()
        raise


def main(argv: Sequence[str] | None = None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected output on Windows is in a code page, which lacks most characters.
            stream.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="Warning: %(message)s")
    picked, rest = _picked_plugins(sys.argv[1:] if argv is None else argv)
    _warn_of_repeated_others(rest)
    if rest[:1] == ["tournament"]:
        from poc.cli.tournament import one_flag_per_opponent

        rest = one_flag_per_opponent(rest)
    try:
        if picked is None:
            _app(rest)(rest, prog_name="poc")
        with manager.using(picked) as found:
            for name in sorted(set(picked or ()) - found.installed - {manager.CORE, "none"}):
                raise Unknown.among("plugin", name, found.installed)
            # Worker processes inherit the choice.
            os.environ["POC_PLUGINS"] = ",".join(picked or ["none"])
            _app(rest)(rest, prog_name="poc")
    except PocError as error:
        say(f"Error: {error}", "red", aside=True)
        sys.exit(Exit.BAD_INPUT if isinstance(error, BadInput | NotRunnable) else Exit.EPISODES_ERRORED)
    sys.exit(Exit.DONE)


def _picked_plugins(argv: Sequence[str]) -> tuple[list[str] | None, list[str]]:
    """Split `--plugins` from the other arguments. It is read first, since it decides which commands exist."""
    parser = argparse.ArgumentParser(prog="poc", add_help=False, allow_abbrev=False)
    parser.add_argument("--plugins")
    known, rest = parser.parse_known_args(argv)
    return None if known.plugins is None else manager.split_names(known.plugins) or [], rest


def _warn_of_repeated_others(argv: Sequence[str]) -> None:
    """People repeat `--others` to fill seats one by one, and the parser keeps only the last."""
    if (times := sum(word.partition("=")[0] == "--others" for word in argv)) > 1:
        advice = "Only the last is used, and it fills every other seat."
        say(f"Warning: --others is given {times} times. {advice}", "yellow", aside=True)


def _app(argv: Sequence[str] = ()) -> typer.Typer:
    """The command line. If `argv` begins with a command, only that one is built, which is quicker."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    commands = COMMANDS.registrations()
    for name in argv[:1] if argv and argv[0] in commands else commands:
        app.command(name)(commands[name].item)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"poc {poc.__version__}")
        raise typer.Exit


def _root(
    picked: Annotated[
        str | None, typer.Option("--plugins", metavar="A,B", help="Load only these plugins, or none.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Strategist: is this agent better than that one at multi-turn strategy?

    Start with: poc run insurance-renewal baseline planner
    """
