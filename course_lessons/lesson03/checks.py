"""Checks for lesson 03. This file contains the answers.

Each exercise has a reference, and functions that make common mistakes. Their docstrings are hints.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from course_lib.classroom.checks.arrays import sizes, small
from course_lib.classroom.checks.exercise import Exercise, with_hints
from course_lib.classroom.language import say

EXERCISES: dict[str, Exercise] = {}


def windows_ahead(series: NDArray, length: int, ahead: int) -> tuple:
    starts = range(len(series) - length - ahead + 1)
    windows = np.array([series[start : start + length] for start in starts])
    return windows, series[length + ahead - 1 :]


def target_too_far(series: NDArray, length: int, ahead: int) -> tuple:
    """Your targets are one time step too far: ahead=1 is the next sample."""
    return windows_ahead(series, length, ahead + 1)


def loses_last_window(series: NDArray, length: int, ahead: int) -> tuple:
    """You lose the last window, whose target is the last sample."""
    return windows_ahead(series[:-1], length, ahead)


def draw_series(random: Generator) -> tuple:
    return random.normal(size=15), int(random.integers(2, 6)), int(random.integers(1, 5))


def draw_tiny_series(random: Generator) -> tuple:
    length, ahead, examples = sizes(random, 3)
    return random.integers(-4, 5, length + ahead + examples - 1), length, ahead


EXERCISES["windows_ahead"] = Exercise(
    inputs=draw_series,
    edges=draw_tiny_series,
    reference=windows_ahead,
    mistakes=with_hints(target_too_far, loses_last_window),
)


def parabola(x: NDArray) -> NDArray:
    coefficients = np.polyfit([-3, -2, -1], x[:, -3:].T, deg=2)
    return np.polyval(coefficients, 0)


def straight_line(x: NDArray) -> NDArray:
    """That is linear extrapolation. Add the second difference too."""
    return 2 * x[:, -1] - x[:, -2]


def half_the_bend(x: NDArray) -> NDArray:
    """You add half of the second difference; add all of it."""
    return straight_line(x) + np.diff(x, n=2)[:, -1] / 2


EXERCISES["parabola"] = Exercise(
    inputs=lambda random: (random.normal(size=(4, 6)),),
    edges=lambda random: (small(random, random.integers(1, 4), random.integers(3, 6)),),
    reference=parabola,
    mistakes=with_hints(straight_line, half_the_bend),
)


def frequency(x: NDArray) -> NDArray:
    """The samples obey x[2] - c x[1] + x[0] = 0, so exp(i omega) is a root of z**2 - c z + 1."""
    roots = [np.roots([middle, -(first + last), middle])[0] for first, middle, last in x]
    return np.abs(np.angle(roots))


def cosine_only(x: NDArray) -> NDArray:
    """That is the cosine of the frequency."""
    return (x[:, 0] + x[:, 2]) / (2 * x[:, 1])


def no_factor_two(x: NDArray) -> NDArray:
    """You left out the factor 2."""
    return np.arccos((x[:, 0] + x[:, 2]) / x[:, 1])


def drops_sign(x: NDArray) -> NDArray:
    """The middle sample can be negative, and its sign matters."""
    return np.arccos((x[:, 0] + x[:, 2]) / abs(2 * x[:, 1]))


def draw_samples(random: Generator) -> tuple:
    omega, phase, height = random.uniform(0.2, 2.8, (3, 5, 1))
    return (height * np.sin(phase + omega * np.arange(-1, 2)),)


def draw_tiny_samples(random: Generator) -> tuple:
    """Any three numbers lie on a sine wave, if the outer two add up to under twice the middle."""
    (rows,) = sizes(random, 1)
    columns = [small(random, rows), random.choice([-3, 3], rows), small(random, rows)]
    return (np.column_stack(columns),)


EXERCISES["frequency"] = Exercise(
    inputs=draw_samples,
    edges=draw_tiny_samples,
    reference=frequency,
    mistakes=with_hints(cosine_only, no_factor_two, drops_sign),
)


@dataclass
class WeightedSum:
    """A forecaster: from windows [batch, length] to the next value of each, [batch]."""

    coefficients: NDArray

    def __call__(self, window: NDArray) -> NDArray:
        if np.shape(window)[1:] != self.coefficients.shape:
            shapes = len(self.coefficients), np.shape(window)
            raise ValueError(say("the forecaster needs the shape (batch, {}), not {}", *shapes))
        return window @ self.coefficients


def roll_out(forecaster: WeightedSum, window: NDArray, steps: int) -> NDArray:
    """Extend the series, each time from its last values, and return what was added."""
    length = window.shape[1]
    series = np.pad(window, [(0, 0), (0, steps)])
    for t in range(steps):
        series[:, length + t] = forecaster(series[:, t : length + t])
    return series[:, length:]


def replaces_newest(forecaster: WeightedSum, window: NDArray, steps: int) -> NDArray:
    forecasts = []
    for _ in range(steps):
        forecasts.append(forecaster(window))
        window = np.column_stack([window[:, :-1], forecasts[-1]])
    return np.stack(forecasts, axis=1)


def adds_at_front(forecaster: WeightedSum, window: NDArray, steps: int) -> NDArray:
    """Put the newest value at the end of the window, and remove the oldest."""
    forecasts = []
    for _ in range(steps):
        forecasts.append(forecaster(window))
        window = np.column_stack([forecasts[-1], window[:, :-1]])
    return np.stack(forecasts, axis=1)


def draw_forecasting(random: Generator) -> tuple:
    forecaster = WeightedSum(random.normal(size=4) / 2)
    return forecaster, random.normal(size=(3, 4)), int(random.integers(3, 7))


def draw_tiny_forecasting(random: Generator) -> tuple:
    batch, length, steps = sizes(random, 3)
    return WeightedSum(small(random, length) / 2), small(random, batch, length), steps


EXERCISES["roll_out"] = Exercise(
    inputs=draw_forecasting,
    edges=draw_tiny_forecasting,
    reference=roll_out,
    planted=replaces_newest,
    mistakes=with_hints(adds_at_front),
)
