"""The `poc serve` command."""

from __future__ import annotations

import os
from typing import Annotated

from typer import Option


def serve(
    host: Annotated[str | None, Option(help="Default: 127.0.0.1. Other hosts need POC_API_TOKEN.")] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="Default: 8000. 0 picks a free port.")] = None,
    database: Annotated[
        str | None, Option(metavar="URL", help="A SQLite file or postgresql://... Default: strategist.db.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, help="Processes that share the port. Default: 1.")] = None,
    root: Annotated[str | None, Option(metavar="PLUGIN", help="The plugin that gets shared paths.")] = None,
    prefix: Annotated[str | None, Option(metavar="/PATH", help="The path prefix behind a proxy.")] = None,
    model: Annotated[str | None, Option(metavar="P/M", help="The default model of engines.")] = None,
    no_auth: Annotated[bool, Option("--no-auth", help="Serve anyone, without a token.")] = False,
    access_log: Annotated[bool, Option("--access-log", help="Log every request.")] = False,
    results: Annotated[
        str | None, Option(metavar="DIR", help="The folder of results folders. Default: benchmark_results.")
    ] = None,
) -> None:
    """Serve the installed plugins over HTTP, WebSocket and OpenEnv."""
    from poc_server.web.serving import run

    # Flags override their variables by setting them, because child processes inherit only the environment.
    flags = {"HOST": host, "PORT": port, "WORKERS": workers, "DATABASE_URL": database, "RESULTS_DIR": results}
    flags |= {"ROOT": root, "PREFIX": prefix, "MODEL": model, "NO_AUTH": no_auth or None}
    os.environ.update({f"POC_{name}": str(value) for name, value in flags.items() if value not in (None, "")})
    run(access_log=access_log)
