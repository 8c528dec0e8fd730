"""Draws the reliability plot: the simulated chance of a yes against the share of people who said it."""

from __future__ import annotations

from collections.abc import Sequence

from poc_sales.calibration.scores import Bin

_WIDTH = 40  # characters
_SIDE, _MARGIN = 300, 60  # pixels


def as_text(bins: Sequence[Bin]) -> list[str]:
    lines = [f"  Simulated  People  Offers  {'0%':<{_WIDTH - 3}}100%   (| simulated, o people)"]
    for point in bins:
        marks = {round(point.simulated * _WIDTH): "|", round(point.real * _WIDTH): "o"}
        row = "".join(marks.get(column, ".") for column in range(_WIDTH + 1))
        lines.append(f"  {point.simulated:9.0%} {point.real:7.0%} {point.n:7,}  {row}")
    return lines


def as_svg(bins: Sequence[Bin]) -> str:
    """Points on the diagonal are well calibrated. A point's area shows its number of offers."""
    most, whole, middle = max(point.n for point in bins), _SIDE + 2 * _MARGIN, _MARGIN + _SIDE // 2

    def x(share: float) -> float:
        return round(_MARGIN + share * _SIDE, 1)

    def y(share: float) -> float:
        return round(_MARGIN + (1 - share) * _SIDE, 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {whole} {whole}" width="{whole}" role="img" '
        'font-family="sans-serif" font-size="13" text-anchor="middle">',
        f'<rect width="{whole}" height="{whole}" fill="white"/>',
        f'<text x="{middle}" y="35" font-size="15">Does the customer accept this offer?</text>',
        f'<path d="M{x(0)} {y(1)}V{y(0)}H{x(1)}" fill="none" stroke="black"/>',
        f'<path d="M{x(0)} {y(0)}L{x(1)} {y(1)}" stroke="gray" stroke-dasharray="4"/>',
        f'<text x="{middle}" y="{y(0) + 42}">Simulated chance of a yes</text>',
        f'<text transform="translate(16 {middle}) rotate(-90)">People who said yes</text>',
    ]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        parts.append(f'<text x="{x(tick)}" y="{y(0) + 20}">{tick:.0%}</text>')
        parts.append(f'<text x="{x(0) - 6}" y="{y(tick) + 4}" text-anchor="end">{tick:.0%}</text>')
    parts += [
        f'<circle cx="{x(point.simulated)}" cy="{y(point.real)}" r="{2 + 9 * (point.n / most) ** 0.5:.1f}" '
        f'fill="steelblue" opacity="0.8"><title>{point.n:,} offers</title></circle>'
        for point in bins
    ]
    return "\n".join([*parts, "</svg>", ""])
