"""A median with its range, as the benchmarks print it."""

from collections.abc import Sequence
from statistics import median


def spread(values: Sequence[float], digits: int = 0) -> str:
    middle, low, high = (f"{pick(values):,.{digits}f}" for pick in (median, min, max))
    return f"{middle} ({low} to {high})"


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """Each round is compared with its neighbour in time, since the machine's speed drifts."""
    return spread([a / b for a, b in zip(ours, theirs, strict=True)], digits=2)
