"""`poc serve`."""

from __future__ import annotations

import os
from typing import Annotated

from typer import Option


def serve(
    host: Annotated[str, Option(envvar="POC_HOST", help="Beyond loopback, set POC_API_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, Option(envvar="POC_PORT", min=0, max=65535, help="0 picks a free one.")] = 8000,
    database: Annotated[
        str | None, Option(metavar="URL", help="A SQLite file or postgresql://... Default: strategist.db.")
    ] = None,
    workers: Annotated[int, Option(envvar="POC_WORKERS", min=1, help="Processes that share the port.")] = 1,
    root: Annotated[str | None, Option(metavar="PLUGIN", help="Who gets the paths that clash.")] = None,
    prefix: Annotated[str | None, Option(metavar="/PATH", help="Where a proxy serves it.")] = None,
    model: Annotated[str | None, Option(metavar="P/M", help="The default model of engines.")] = None,
    no_auth: Annotated[bool, Option("--no-auth", help="Serve anyone, without a token.")] = False,
    access_log: Annotated[bool, Option("--access-log", help="Log every request.")] = False,
) -> None:
    """Serve the installed plugins over HTTP, WebSocket and OpenEnv."""
    from poc_server.web.serving import run

    # Through the environment, since that is all that workers and comparisons inherit.
    given = {
        "DATABASE_URL": database,
        "ROOT": root,
        "PREFIX": prefix,
        "MODEL": model,
        "NO_AUTH": "1" if no_auth else None,
    }
    os.environ.update({f"POC_{name}": value for name, value in given.items() if value})
    run(host, port, workers, access_log=access_log)
