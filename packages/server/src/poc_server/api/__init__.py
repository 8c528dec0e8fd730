"""The server's own routes, which work for every simulator."""

from fastapi import APIRouter

ROUTERS: tuple[APIRouter, ...] = ()
