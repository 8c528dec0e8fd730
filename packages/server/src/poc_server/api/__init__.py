"""The server's own routes, which work for every simulator."""

from poc_server.api import catalog, comparisons, episodes, play, results, session, shell

ROUTERS = (
    catalog.router,
    session.router,
    episodes.router,
    play.router,
    comparisons.router,
    results.router,
    shell.router,
)
