"""Arrays that the checks of several lessons draw or compute."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray


def random_mask(random: Generator, batch: int, time: int) -> NDArray:
    """A float mask [batch, time] with one full row and at least one short one."""
    lengths = random.permutation([time, *random.integers(2, time, batch - 1)])
    return (np.arange(time) < lengths[:, None]).astype(np.float32)


def any_mask(random: Generator, batch: int, time: int) -> NDArray:
    """A float mask [batch, time] whose rows have any length from 1 to `time`."""
    return (np.arange(time) <= random.integers(time, size=(batch, 1))).astype(np.float32)


def sizes(random: Generator, count: int | np.integer, most: int = 3) -> list[int]:
    """Numbers from 1 to `most`. As a shape, they often give equal axes and axes of size one."""
    return random.integers(1, most + 1, count).tolist()


def small(random: Generator, *shape: int | np.integer) -> NDArray:
    """Floats that are easy to follow on paper, with many zeros and ties."""
    return random.choice([-2.0, -1.0, 0.0, 0.0, 1.0, 2.0], shape)


def shifted(random: Generator, *shape: int) -> NDArray:
    """Small logits, with 1000 added to some vectors and subtracted from others."""
    return small(random, *shape) + random.choice([0, 0, 1000, -1000], (*shape[:-1], 1))


def softmax(scores: NDArray, axis: int | None = -1) -> NDArray:
    powers = np.exp(scores - scores.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def bare_softmax(scores: NDArray) -> NDArray:
    """The mistake that `OVERFLOW` describes."""
    return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)


def global_softmax(scores: NDArray) -> NDArray:
    """The mistake that `UNDERFLOW` describes."""
    return bare_softmax(scores - scores.max())


OVERFLOW = "exp overflows or underflows far from 0. First subtract each vector's largest entry."
UNDERFLOW = "You subtract one number from all vectors, so some underflow. Each needs its own."
