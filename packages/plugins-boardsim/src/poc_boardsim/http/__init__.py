"""BoardSim's routes and page. Only the server loads this."""

from pathlib import Path

from poc_server import Page

PAGE = Page(
    "boardsim",
    "BoardSim",
    Path(__file__).with_name("page"),
    description="Steer a startup through ten board votes.",
    simulator="boardsim",
    names={"boardsim": "BoardSim", "finished_10": "ten rounds played"}
    | {name: name.upper() for name in ("ceo", "cfo", "cto", "ipo")},
)
