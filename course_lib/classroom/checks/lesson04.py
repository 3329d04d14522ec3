"""Checks for lesson 04. Reading on gives the answers away."""

from collections.abc import Callable

import numpy as np

from course_lib.classroom.checks.exercise import Exercise


def _idx(array: np.ndarray, code: int = 0x08, size_type: str = ">u4") -> bytes:
    header = bytes([0, 0, code, array.ndim]) + np.array(array.shape, size_type).tobytes()
    return header + array.tobytes()


def _chunked(random: np.random.Generator) -> tuple:
    chunk = int(random.integers(3, 6))
    images = random.integers(256, size=(3 * chunk + 2, 2, 3), dtype=np.uint8)

    def read(start: int, stop: int) -> np.ndarray:
        if len(part := images[start:stop]) > chunk:
            raise MemoryError(f"{len(part)} images were asked for at once; the limit is {chunk}")
        return part.copy()

    return read, len(images), chunk


def _parts(read: Callable, count: int, chunk: int) -> list[np.ndarray]:
    return [read(start, start + chunk) for start in range(0, count, chunk)]


def _mean(read: Callable, count: int, chunk: int) -> np.ndarray:
    return np.concatenate(_parts(read, count, chunk)).mean(0)


EXERCISES = {
    "read_row": Exercise(
        inputs=lambda r: (
            _idx(r.integers(-300, 300, (9, 4)).astype(">i2"), 0x0B),
            int(r.integers(4)),
        ),
        reference=lambda raw, row: np.frombuffer(raw, ">i2", offset=12).reshape(9, 4)[row],
        planted=lambda raw, row: np.frombuffer(raw, ">i2", 4, 12 + 4 * row),
        mistakes={
            "The offset counts bytes, but the header's 12 are bytes already.": (
                lambda raw, row: np.frombuffer(raw, ">i2", 4, 2 * (12 + 4 * row))
            ),
        },
    ),
    "to_idx": Exercise(
        inputs=lambda r: (
            r.integers(256, size=r.integers(1, 4, r.integers(1, 4)), dtype=np.uint8),
        ),
        reference=_idx,
        observe=lambda raw, _: bytes(memoryview(raw)).hex(" ", -4),
        mistakes={
            "Your sizes are little-endian.": lambda array: _idx(array, size_type="<u4"),
            "Each size takes four bytes, not one.": lambda array: _idx(array, size_type="u1"),
            "Each size takes four bytes, not eight.": lambda array: _idx(array, size_type=">i8"),
        },
    ),
    "mean_image": Exercise(
        inputs=_chunked,
        reference=_mean,
        mistakes={
            "The last chunk is short, so a mean of the chunks' means gives it too much weight.": (
                lambda read, count, chunk: np.mean(
                    [part.mean(0) for part in _parts(read, count, chunk)], 0
                )
            ),
            "You lose the last, short chunk.": lambda read, n, k: _mean(read, n - n % k, k),
            "Your total is made of bytes, and wraps round at 256. Add up in floats.": (
                lambda read, n, k: np.concatenate(_parts(read, n, k)).sum(0, dtype=np.uint8) / n
            ),
        },
    ),
    "speed_up": Exercise(
        inputs=lambda r: tuple(r.uniform(1, 20, 3)),
        reference=lambda feed, compute, factor: (feed + compute) / (feed / factor + compute),
        mistakes={
            "That is the new time as a share of the old. Turn it over.": (
                lambda feed, compute, factor: (feed / factor + compute) / (feed + compute)
            ),
            "That is the most that any factor could give; some feeding is still left.": (
                lambda feed, compute, _: (feed + compute) / compute
            ),
        },
    ),
}
