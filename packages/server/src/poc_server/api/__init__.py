"""The server's own routes, which work for every simulator."""

from poc_server.api import catalog, checks, comparisons, episodes, labels, play, results, session, shell

ROUTERS = (
    catalog.router,
    session.router,
    episodes.router,
    play.router,
    checks.router,
    comparisons.router,
    results.router,
    labels.router,
    shell.router,
)
