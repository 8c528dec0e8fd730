"""Runs the app under uvicorn."""

from __future__ import annotations

import os
import socket
import sys
from contextlib import suppress

import uvicorn
from uvicorn.supervisors import Multiprocess

from poc import providers
from poc.errors import BadInput
from poc.providers.models import check_model
from poc.providers.settings import settings_of
from poc_server.redact import LOGGING
from poc_server.settings import Settings
from poc_server.web.app import create_app
from poc_server.web.gate.callers import is_loopback

_BACKLOG = 2048
_GRACE_S = 5
_KEEP_ALIVE_S = 75
"""Longer than a proxy keeps an idle connection, or it would send a request down one that is closing."""
_HEALTH_CHECK_S = 60
"""How long a worker may take to answer its parent, which includes its imports."""


def run(*, access_log: bool) -> None:
    """Serve until interrupted. A bad setting raises `BadInput` before any worker starts."""
    settings = Settings.read()
    host, workers = settings.host, settings.workers
    if not (is_loopback(host) or settings.api_token or settings.no_auth):
        raise BadInput(f"Anyone who can reach {host} could use this. Set POC_API_TOKEN, or give --no-auth.")
    if model := providers.default_model():
        check_model(model)
    for offered in settings.models:
        settings_of(offered)
    _allow_open_files(settings.max_sockets)
    with _listening(host, settings.port) as listener:
        app = create_app(settings)
        config = uvicorn.Config(
            app if workers == 1 else "poc_server.web.app:create_app",
            factory=workers > 1,
            workers=workers,
            lifespan="on",
            log_config=LOGGING,
            access_log=access_log,
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_S,
            timeout_graceful_shutdown=_GRACE_S,
            timeout_worker_healthcheck=_HEALTH_CHECK_S,
            ws_max_size=settings.max_body_bytes,
            ws_per_message_deflate=False,
            # A client that waits for its model may not answer pings. TCP still finds one that is gone.
            ws_ping_timeout=None,
        )
        shown = f"[{host}]" if ":" in host else host
        url = f"http://{shown}:{listener.getsockname()[1]}{settings.prefix}/"
        print(f"Serving {', '.join(app.services.mounted) or 'no plugin routes'} at {url}", flush=True)
        with suppress(KeyboardInterrupt):
            if workers == 1:
                uvicorn.Server(config).run([listener])
            else:
                app.services.database.close()
                Multiprocess(config, sockets=[listener]).run()


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=_BACKLOG)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise BadInput(f"Cannot listen on {host}:{port}: {reason}. Try another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _allow_open_files(sockets: int) -> None:
    """Raise the limit on open files, since the usual 1,024 is below the server's limit on sockets."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * sockets if hard == resource.RLIM_INFINITY else min(2 * sockets, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
