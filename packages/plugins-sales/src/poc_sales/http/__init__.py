"""The sales routes and page. Only the server loads this."""

from pathlib import Path

from poc_server import Page

PAGE = Page(
    "sales",
    "Sales arena",
    Path(__file__).with_name("page"),
    description="Two engines meet the same customer, side by side.",
    simulator="sales",
    names={"discount_cap_violation": "below the floor"},
)
