"""Checks for lesson 04. This file contains the answers."""

import weakref
from collections.abc import Callable, Iterator

import numpy as np

from course_lib.classroom.checks.arrays import sizes
from course_lib.classroom.checks.exercise import Exercise
from course_lib.classroom.language import say


def _idx(array: np.ndarray, code: int = 0x08, size_type: str = ">u4") -> bytes:
    header = bytes([0, 0, code, array.ndim]) + np.array(array.shape, size_type).tobytes()
    return header + array.tobytes()


def _matrix_file(random: np.random.Generator, rows: int, columns: int) -> bytes:
    return _idx(random.integers(-300, 300, (rows, columns)).astype(">i2"), 0x0B)


def _tiny_matrix(random: np.random.Generator) -> tuple:
    rows, columns = sizes(random, 2)
    return _matrix_file(random, rows, columns), int(random.integers(rows))


def _row(raw: bytes, row: int) -> np.ndarray:
    return np.frombuffer(raw, ">i2", offset=12).reshape(int.from_bytes(raw[4:8]), -1)[row]


def _from_byte(raw: bytes, offset: Callable) -> np.ndarray:
    columns = int.from_bytes(raw[8:12])
    return np.frombuffer(raw, ">i2", columns, offset(columns))


class _Reader:
    """The function `read`, on a machine whose memory cannot hold all of a large data set."""

    def __init__(self, images: np.ndarray, chunk: int) -> None:
        self.images, self.chunk = images, chunk
        self.given: list[weakref.ref] = []

    def __call__(self, start: int, stop: int) -> np.ndarray:
        part = self.images[start:stop].copy()
        if len(part) > self.chunk:
            raise MemoryError(
                say("{} images were asked for; the limit is {}", len(part), self.chunk)
            )
        self.given.append(weakref.ref(part))
        held = sum(len(kept) for given in self.given if (kept := given()) is not None)
        if held >= len(self.images) > 3 * self.chunk:
            raise MemoryError(say("you keep every image that you read; keep only their sum"))
        return part

    def __repr__(self) -> str:
        return say("<a function that reads from images of shape {}>", self.images.shape)


def _reading(images: np.ndarray, chunk: int) -> tuple:
    return _Reader(images.astype(np.uint8), chunk), len(images), chunk


def _chunked(random: np.random.Generator) -> tuple:
    chunk = int(random.integers(3, 6))
    return _reading(random.integers(256, size=(3 * chunk + 2, 2, 3)), chunk)


def _tiny_chunked(random: np.random.Generator) -> tuple:
    count, chunk = sizes(random, 2, most=4)
    return _reading(random.choice([0, 1, 255], (count, *sizes(random, 2, most=2))), chunk)


def _parts(read: Callable, count: int, chunk: int) -> Iterator[np.ndarray]:
    return (read(start, start + chunk) for start in range(0, count, chunk))


def _mean(read: Callable, count: int, chunk: int) -> np.ndarray:
    return np.sum([part.sum(0) for part in _parts(read, count, chunk)], 0) / count


EXERCISES = {
    "read_row": Exercise(
        inputs=lambda r: (_matrix_file(r, 9, 4), int(r.integers(4))),
        edges=_tiny_matrix,
        cases={"more than 255 columns": (_matrix_file(np.random.default_rng(0), 2, 258), 1)},
        reference=_row,
        planted=lambda raw, row: _from_byte(raw, lambda columns: 12 + row * columns),
        mistakes={
            "You doubled the header too. Its size, 12, is already in bytes.": (
                lambda raw, row: _from_byte(raw, lambda columns: 2 * (12 + row * columns))
            ),
        },
    ),
    "to_idx": Exercise(
        inputs=lambda r: (
            r.integers(256, size=r.integers(1, 4, r.integers(1, 4)), dtype=np.uint8),
        ),
        cases={
            "an axis longer than 255": (np.zeros((1, 258), np.uint8),),
            "a transposed array": (np.arange(6, dtype=np.uint8).reshape(2, 3).T,),
            "five axes": (np.zeros((1, 2, 1, 1, 2), np.uint8),),
        },
        subject="its result, in hexadecimal,",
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
        edges=_tiny_chunked,
        cases={"300 images in which every byte is 255": _reading(np.full((300, 1, 1), 255), 280)},
        reference=_mean,
        mistakes={
            "The last chunk is short, so a mean of the chunks' means gives it too much weight.": (
                lambda read, count, chunk: np.mean(
                    [part.mean(0) for part in _parts(read, count, chunk)], 0
                )
            ),
            "You lose the last, short chunk.": lambda read, n, k: _mean(read, n - n % k, k),
            "Your total has the type uint8, and overflows at 256. Add in floats.": (
                lambda read, n, k: np.round(n * _mean(read, n, k)) % 256 / n
            ),
        },
    ),
    "speed_up": Exercise(
        inputs=lambda r: tuple(r.uniform(1, 20, 3)),
        edges=lambda r: (int(r.integers(4)), int(r.integers(1, 20)), int(r.choice([1, 2, 1000]))),
        cases={"a factor below 1": (1, 1, 0.5), "no time spent on computing": (2, 0, 4)},
        reference=lambda feed, compute, factor: (feed + compute) / (feed / factor + compute),
        mistakes={
            "That is the new time divided by the old. Divide the old time by the new.": (
                lambda feed, compute, factor: (feed / factor + compute) / (feed + compute)
            ),
            "That is the limit for an infinite factor. Feeding still takes some time.": (
                lambda feed, compute, _: (feed + compute) / compute
            ),
        },
    ),
}
