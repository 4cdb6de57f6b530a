"""Plots as inline SVG. A series is coloured by its class, so that the page's theme decides."""

import math
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import NamedTuple

Point = tuple[float, float]

_WIDTH, _HEIGHT = 480, 270
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 20, 26, 44
_MOST_TICKS = 6
_BAR_LEFT, _BAR_RIGHT, _BAR_GAP, _BAR_GROUP, _THINNEST_BAR = 116, 56, 10, 18, 13
_LONGEST_NAME = 17
_LETTER_WIDTH, _LINE_HEIGHT = 7.5, 14


class _Frame(NamedTuple):
    svg: str
    place: Callable[[Point], Point]


def lines(series: Sequence[Sequence[Point]], x_name: str, y_name: str) -> str:
    frame = _frame([point for points in series for point in points], x_name, y_name)
    paths = [_path(frame, points, f"line s{number}") for number, points in enumerate(series)]
    return _svg(_HEIGHT, f"{y_name}, by {x_name}", frame.svg + "".join(paths))


def scatter(
    points: Sequence[tuple[str, Point | None]],
    x_name: str,
    y_name: str,
    joined: bool,
    others: Sequence[tuple[str, Point]] = (),
    target: float | None = None,
    trails: Sequence[Sequence[Point]] = (),
) -> str:
    """`others` are drawn small, and named only on hover. `target` is a line across the x axis.

    A line runs through all the points if they are `joined`, and through each of `trails`.
    """
    known = [point for _, point in points if point]
    frame = _frame([*known, *[point for _, point in others], (target or 0, 0)], x_name, y_name)
    parts = [frame.svg, *[_path(frame, trail, "line trail") for trail in ([known] if joined else trails)]]
    if target is not None:
        x, y = frame.place((target, 0))
        parts += [
            f'<path class="line trail" d="M{x:.1f} {y:.1f}V{_TOP}"/>',
            _text(x, _TOP - 4, "target", "middle"),
        ]
    for name, other in others:
        x, y = frame.place(other)
        parts.append(f'<circle class="trail" cx="{x:.1f}" cy="{y:.1f}" r="3">{_tip(name)}</circle>')
    # A name keeps clear of the dots too.
    taken = [(x - 5, x + 5, y + 4) for x, y in map(frame.place, known)]
    for number, (name, point) in enumerate(points):
        if point is None:
            continue
        x, y = frame.place(point)
        parts.append(f'<circle class="s{number}" cx="{x:.1f}" cy="{y:.1f}" r="5">{_tip(name)}</circle>')
        width = len(name) * _LETTER_WIDTH
        left = max(x + 8 if x + 8 + width < _WIDTH else x - 8 - width, 0)
        near = [at for start, end, at in taken if left < end and start < left + width]
        places = [at for at in (y - 7, y + 16, y - 21) if _TOP - 8 < at < _HEIGHT - _BOTTOM]
        free = [at for at in places if all(abs(at - other) >= _LINE_HEIGHT for other in near)]
        # A name that would cover another, or leave the plot, is left to the legend.
        if free and width < _WIDTH:
            taken.append((left, left + width, free[0]))
            parts.append(_text(left, free[0], name, "start", "name"))
    return _svg(_HEIGHT, f"{y_name}, against {x_name}", "".join(parts))


def bars(rows: Sequence[tuple[str, Sequence[float | None]]], name: str, show: Callable[[float], str]) -> str:
    """For each named row, one bar a series."""
    longest = max((value for _, values in rows for value in values if value), default=1)
    parts, y = [], 0.0
    for row, values in rows:
        height = max(_BAR_GROUP / len(values), _THINNEST_BAR)
        middle = y + height * len(values) / 2 + 4
        parts.append(f"<g>{_tip(row)}{_text(_BAR_LEFT - 8, middle, _cut(row), 'end', 'name')}</g>")
        for number, value in enumerate(values):
            width = max((value or 0) / longest * (_WIDTH - _BAR_LEFT - _BAR_RIGHT), 1)
            size = f'width="{width:.1f}" height="{height - 2:.1f}"'
            parts.append(f'<rect class="s{number}" x="{_BAR_LEFT}" y="{y + 1:.1f}" {size}/>')
            label = "none matched" if value is None else show(value)
            parts.append(_text(_BAR_LEFT + width + 5, y + height / 2 + 4, label, "start"))
            y += height
        y += _BAR_GAP
    return _svg(y, name, "".join(parts))


def _frame(points: Sequence[Point], x_name: str, y_name: str) -> _Frame:
    xs = list(_ticks(max((x for x, _ in points), default=0)))
    ys = list(_ticks(max((y for _, y in points), default=0)))
    width, floor = _WIDTH - _LEFT - _RIGHT, _HEIGHT - _BOTTOM

    def place(point: Point) -> Point:
        return _LEFT + point[0] / xs[-1] * width, floor - point[1] / ys[-1] * (floor - _TOP)

    parts = [_text(_LEFT + width / 2, _HEIGHT - 6, x_name, "middle"), _text(0, 11, y_name, "start")]
    for tick in ys:
        _, y = place((0, tick))
        parts.append(f'<path class="grid" d="M{_LEFT} {y:.1f}h{width}"/>')
        parts.append(_text(_LEFT - 6, y + 4, f"{tick:,g}", "end"))
    parts += [_text(place((tick, 0))[0], floor + 17, f"{tick:,g}", "middle") for tick in xs]
    return _Frame("".join(parts), place)


def _ticks(highest: float) -> Iterator[float]:
    """Round numbers from zero to at least `highest`."""
    highest = highest or 1
    unit = 10.0 ** math.floor(math.log10(highest / _MOST_TICKS))
    step = next(unit * times for times in (1, 2, 5, 10) if highest <= unit * times * _MOST_TICKS)
    return (number * step for number in range(math.ceil(highest / step) + 1))


def _path(frame: _Frame, points: Sequence[Point], kind: str) -> str:
    places = " ".join(f"{x:.1f},{y:.1f}" for x, y in map(frame.place, points))
    return f'<polyline class="{kind}" points="{places}"/>'


def _text(x: float, y: float, text: str, anchor: str, kind: str = "tick") -> str:
    return f'<text class="{kind}" x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _tip(text: str) -> str:
    return f"<title>{escape(text)}</title>"


def _cut(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _svg(height: float, name: str, body: str) -> str:
    return f'<svg viewBox="0 0 {_WIDTH} {height:.0f}" role="img" aria-label="{escape(name)}">{body}</svg>'
