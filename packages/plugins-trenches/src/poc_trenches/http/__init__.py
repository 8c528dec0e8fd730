"""Trenches' routes and page. Only the server loads this."""

from pathlib import Path

from poc_server import Page

PAGE = Page(
    "trenches",
    "Trenches",
    Path(__file__).with_name("page"),
    description="Six actors in a crisis, each acting on what it believes.",
    simulator="trenches",
    names={"us": "US", "tension_threshold": "catastrophe"}
    | {name: name.title() for name in ("israel", "iran", "hezbollah", "gulf", "hormuz", "oversight")},
)
