"""Judges 1 kHz commands by their finite differences, as a Franka arm does."""

from collections import deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from graphcot_ros.robot.description import JointLimits

COMMAND_PERIOD_S = 0.001


class LimitMonitor:
    def __init__(self, limits: JointLimits) -> None:
        self._limits = limits
        self._commands: deque[ArrayLike] = deque()
        self._judged = 0  # of the commands kept
        self._violations = 0
        self.count = 0
        self.first_broken = ""

    def add(self, positions: ArrayLike) -> None:
        self._commands.append(positions)
        self.count += 1

    def restart(self) -> None:
        """The next command follows no earlier one."""
        self.violations()
        self._commands, self._judged, self.first_broken = deque(), 0, ""

    def violations(self) -> int:
        if len(self._commands) > self._judged:
            limits, commands = self._limits, np.array(self._commands)
            rates = [np.diff(commands, n, axis=0) / COMMAND_PERIOD_S**n for n in (1, 2, 3)]
            down, up = limits.speeds(commands[1:])
            kept = {
                "position": (commands >= limits.lower) & (commands <= limits.upper),
                "velocity": (rates[0] >= -down - 1e-5) & (rates[0] <= up + 1e-5),
                "acceleration": np.abs(rates[1]) <= limits.acceleration,
                "jerk": np.abs(rates[2]) <= limits.jerk,
            }
            good = np.ones(len(commands), bool)
            for order, (name, within) in enumerate(kept.items()):
                good[order:] &= within.all(axis=1)
                self.first_broken = self.first_broken or ("" if within.all() else name)
            self._violations += int(np.sum(~good[self._judged :]))
            self._commands = deque(commands[-3:])
            self._judged = len(self._commands)
        return self._violations


def violations_in(commands: Iterable[ArrayLike], limits: JointLimits) -> int:
    monitor = LimitMonitor(limits)
    for command in commands:
        monitor.add(command)
    return monitor.violations()
