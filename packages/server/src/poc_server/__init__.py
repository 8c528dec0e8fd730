"""Serves simulators over HTTP, WebSocket and OpenEnv. docs/server-plugins.md shows these names."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from poc_server.app import create_app as create_app
    from poc_server.current import CurrentEpisode as CurrentEpisode
    from poc_server.current import at_root as at_root
    from poc_server.episodes.served import Play as Play
    from poc_server.episodes.served import ServedEpisode as ServedEpisode
    from poc_server.episodes.served import Start as Start
    from poc_server.episodes.served import Stepped as Stepped
    from poc_server.errors import Busy as Busy
    from poc_server.errors import Conflict as Conflict
    from poc_server.errors import Forbidden as Forbidden
    from poc_server.errors import NotFound as NotFound
    from poc_server.errors import Refusal as Refusal
    from poc_server.errors import Unavailable as Unavailable
    from poc_server.offers import Page as Page
    from poc_server.offers import Periodic as Periodic
    from poc_server.offers import Routes as Routes
    from poc_server.openenv.app import add_openenv as add_openenv
    from poc_server.openenv.shapes import Game as Game
    from poc_server.openenv.shapes import OpenEnvShapes as OpenEnvShapes
    from poc_server.openenv.shapes import ResetRequest as ResetRequest
    from poc_server.replies import documented_errors as documented_errors
    from poc_server.replies import error_reply as error_reply
    from poc_server.replies import invalid_reply as invalid_reply
    from poc_server.secrecy import scrubbed as scrubbed
    from poc_server.services import Services as Services
    from poc_server.services import WithServices as WithServices
    from poc_server.settings import Cors as Cors
    from poc_server.settings import Settings as Settings
    from poc_server.sockets import while_connected as while_connected
    from poc_server.store.documents import Document as Document

_EXPORTS = {
    "app": "create_app",
    "current": "CurrentEpisode at_root",
    "episodes.served": "Play ServedEpisode Start Stepped",
    "errors": "Busy Conflict Forbidden NotFound Refusal Unavailable",
    "offers": "Page Periodic Routes",
    "openenv.app": "add_openenv",
    "openenv.shapes": "Game OpenEnvShapes ResetRequest",
    "replies": "documented_errors error_reply invalid_reply",
    "secrecy": "scrubbed",
    "services": "Services WithServices",
    "settings": "Cors Settings",
    "sockets": "while_connected",
    "store.documents": "Document",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Names load on first use, because every `poc` command imports this package to find `serve`."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'poc_server' has no attribute {name!r}")
    return getattr(importlib.import_module(f"poc_server.{_MODULE_OF[name]}"), name)
