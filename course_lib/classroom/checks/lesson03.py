"""Checks for lesson 03. Reading on gives the answers away."""

from collections.abc import Callable

import numpy as np

from course_lib.classroom.checks.exercise import Exercise


def _windows(series: np.ndarray, length: int, ahead: int) -> tuple:
    starts = range(len(series) - length - ahead + 1)
    return np.array([series[s : s + length] for s in starts]), series[length + ahead - 1 :]


def _samples(random: np.random.Generator) -> tuple:
    omega, middle, height = (random.uniform(0.2, 2.8, (5, 1)) for _ in range(3))
    return (height * np.sin(middle + omega * np.arange(-1, 2)),)


def _forecasting(random: np.random.Generator) -> tuple:
    weights = random.normal(size=4) / 2
    return lambda window: window @ weights, random.normal(size=(3, 4)), int(random.integers(3, 7))


def _rolling(move: Callable) -> Callable:
    def roll_out(forecaster: Callable, window: np.ndarray, steps: int) -> np.ndarray:
        forecasts = []
        for _ in range(steps):
            forecasts.append(forecaster(window))
            window = np.column_stack(move(window, forecasts[-1]))
        return np.stack(forecasts, 1)

    return roll_out


EXERCISES = {
    "windows_ahead": Exercise(
        inputs=lambda r: (r.normal(size=15), int(r.integers(2, 6)), int(r.integers(1, 5))),
        reference=_windows,
        mistakes={
            "Your targets are one step too far: ahead=1 is the very next sample.": (
                lambda series, length, ahead: _windows(series, length, ahead + 1)
            ),
            "You lose the last window, whose target is the last sample.": (
                lambda series, length, ahead: _windows(series[:-1], length, ahead)
            ),
        },
    ),
    "parabola": Exercise(
        inputs=lambda r: (r.normal(size=(4, 6)),),
        reference=lambda x: np.polyval(np.polyfit([-3, -2, -1], x[:, -3:].T, 2), 0),
        mistakes={
            "That is the straight line. The difference itself changes, by as much as last time.": (
                lambda x: 2 * x[:, -1] - x[:, -2]
            ),
            "You add half of the second difference; add all of it.": (
                lambda x: 2.5 * x[:, -1] - 2 * x[:, -2] + 0.5 * x[:, -3]
            ),
        },
    ),
    "frequency": Exercise(
        inputs=_samples,
        reference=lambda x: np.arccos((x[:, 0] + x[:, 2]) / (2 * x[:, 1])),
        mistakes={
            "That is the cosine of the frequency.": lambda x: (x[:, 0] + x[:, 2]) / (2 * x[:, 1]),
            "You lost the factor 2.": lambda x: np.arccos((x[:, 0] + x[:, 2]) / x[:, 1]),
        },
    ),
    "roll_out": Exercise(
        inputs=_forecasting,
        reference=_rolling(lambda window, new: [window[:, 1:], new]),
        planted=_rolling(lambda window, new: [window[:, :-1], new]),
        mistakes={
            "The newest value belongs at the end of the window, and the oldest drops out.": (
                _rolling(lambda window, new: [new, window[:, :-1]])
            ),
        },
    ),
}
