"""Commanded and measured positions over time, as the paths of a picture."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array

MOST_POINTS = 2000
WIDTH, HEIGHT = 1000, 100


@dataclass(frozen=True)
class Chart:
    name: str
    low: str
    high: str
    lines: dict[str, str]  # by style, the points of a polyline


class Traces:
    """Of a long run it keeps fewer points: those of the largest error."""

    def __init__(self) -> None:
        self._rows: list[tuple[float, float, Array, Array]] = []  # error, time, and both positions
        self._stride, self._count = 1, 0

    def add(self, time: float, commanded: Array, measured: Array) -> None:
        row = float(np.abs(commanded - measured)[:-1].max()), time, commanded, measured
        if self._count % self._stride == 0:
            self._rows.append(row)
        elif row[0] > self._rows[-1][0]:
            self._rows[-1] = row
        self._count += 1
        if len(self._rows) > MOST_POINTS:
            pairs = (self._rows[index : index + 2] for index in range(0, len(self._rows), 2))
            self._rows = [max(pair, key=lambda each: each[0]) for pair in pairs]
            self._stride *= 2

    def charts(self, joints: tuple[str, ...], duration: float) -> list[Chart]:
        """The tracking error first."""
        if not self._rows:
            return []
        errors, times, commanded, measured = map(np.array, zip(*self._rows, strict=True))

        def chart(name: str, unit: str, least_span: float, **lines: Array) -> Chart:
            low = min(line.min() for line in lines.values())
            high = max(low + least_span, *(line.max() for line in lines.values()))
            xs, digits = times / duration * WIDTH, 2 * (unit == "rad")
            drawn = {
                style: " ".join(
                    f"{x:.1f},{y:.1f}"
                    for x, y in zip(xs, (high - line) / (high - low) * HEIGHT, strict=True)
                )
                for style, line in lines.items()
            }
            return Chart(name, f"{low:.{digits}f}", f"{high:.{digits}f} {unit}", drawn)

        scales = [*((name, "rad", 0.1, 1) for name in joints), ("gripper", "mm", 10, 1000)]
        return [
            chart("tracking error", "mrad", 5, error=errors * 1000),
            *(
                chart(name, unit, span, commanded=wanted * scale, measured=found * scale)
                for (name, unit, span, scale), wanted, found in zip(
                    scales, commanded.T, measured.T, strict=False
                )
            ),
        ]
