"""Checks for lesson 06. This file contains the answers."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from course_lib.classroom.checks.arrays import sizes
from course_lib.classroom.checks.calling import Fault
from course_lib.classroom.checks.exercise import Exercise

_UNSHUFFLED = "The labels match now, but nothing is shuffled. Use one random order for both."


def _file(records: Iterable[bytes]) -> tuple:
    """The checksums are not real ones, since the exercise skips them."""
    return (b"".join(len(r).to_bytes(8, "little") + b"sum1" + r + b"sum2" for r in records),)


def _record_file(random: np.random.Generator) -> tuple:
    return _file(random.bytes(size) for size in random.permutation([0, 2, 5, 9, 260]))


def _tiny_file(random: np.random.Generator) -> tuple:
    records = [b"", b"a", b"hi", b"\0", b" \n", b"\xff"]
    return _file(records[n] for n in random.integers(len(records), size=random.integers(4)))


def _records(raw: bytes, early: int = 0, late: int = 0) -> list[bytes]:
    if not raw:
        return []
    end = 12 + int.from_bytes(raw[:8], "little")
    return [raw[12 - early : end - early + late], *_records(raw[end + 4 :], early, late)]


def _folder(random: np.random.Generator) -> tuple:
    total = int(random.integers(4, 9))
    sets = [("train", total), ("train", total + 2), ("pretrain", total)]
    names = [f"{s}-{n:05}-of-{t:05}" for s, t in sets for n in range(t) if random.random() < 0.6]
    return random.permutation([*names, "notes.txt"]).tolist(), "train", total


def _tiny_folder(random: np.random.Generator) -> tuple:
    stem, total = str(random.choice(["a", "a-b", "a.b"])), int(random.integers(1, 4))
    shards = [f"-{n:05}-of-{total:05}" for n in range(total)]
    names = [stem + shard for shard in shards if random.random() < 0.5]
    others = [f"{stem}2{shards[0]}", f"{stem}-2{shards[0]}", f"{stem}{shards[0]}.tmp"]
    return names + [name for name in others if random.random() < 0.3], stem, total


def _missing(form: str) -> Callable:
    """`form` is what a name, between ^ and $, must contain to count."""
    return lambda names, stem, total: [
        n
        for n in range(total)
        if not any(form.format(stem=stem, n=n, total=total) in f"^{name}$" for name in names)
    ]


def _cut(x: np.ndarray, y: np.ndarray, size: int) -> list[tuple]:
    return [(x[n : n + size], y[n : n + size]) for n in range(0, len(x), size)]


def _together(x: np.ndarray, y: np.ndarray, size: int, random: np.random.Generator) -> list[tuple]:
    order = random.permutation(len(x))
    return _cut(x[order], y[order], size)


def _tiny_examples(random: np.random.Generator) -> tuple:
    count, size = sizes(random, 2, most=4)
    x = np.arange(float(count * random.integers(1, 3))).reshape(count, -1)
    return x, random.integers(2, size=count), size, random


def _pairing(batches: Any, x: np.ndarray, y: np.ndarray, size: int, _: object) -> bool:
    """The rows of `x` all differ in their first entry, which rises from row to row."""
    if not isinstance(batches, list | tuple):
        raise TypeError
    shapes = sorted((np.shape(rows), np.shape(labels)) for rows, labels in batches)
    wanted = sorted((rows.shape, labels.shape) for rows, labels in _cut(x, y, size))
    if shapes != wanted:
        raise Fault("Your batches have the shapes {}, where {} was expected.", shapes, wanted)
    rows, labels = (np.concatenate(part) for part in zip(*batches, strict=True))
    order = np.argsort(rows[:, 0])
    if not np.allclose(rows[order], x) or sorted(labels) != sorted(y):
        raise Fault("Your batches must hold each example and each label exactly once.")
    if not np.array_equal(labels[order], y):
        raise Fault("Some examples no longer have their own labels.")
    if len(x) > 20:  # enough that chance cannot make a right answer look unshuffled
        if np.allclose(rows, x):
            raise Fault(_UNSHUFFLED)
        if np.mean(abs(np.diff(order)) == 1) > 0.5:
            raise Fault("Most examples keep their neighbours. Shuffle them all before you cut.")
    return True


EXERCISES = {
    "split_records": Exercise(
        inputs=_record_file,
        edges=_tiny_file,
        cases={"a record of more than 65,535 bytes": _file([b"a" * 65_537, b"b"])},
        subject="its result, in hexadecimal,",
        reference=_records,
        observe=lambda records, _: [bytes(memoryview(record)).hex() for record in records[:]],
        mistakes={
            "A record starts after its length and the length's checksum, at byte 12.": (
                lambda raw: _records(raw, early=4)
            ),
            "Each of your records ends with its checksum.": lambda raw: _records(raw, late=4),
        },
    ),
    "missing_shards": Exercise(
        inputs=_folder,
        edges=_tiny_folder,
        cases={"more than ten shards": (["a-00010-of-00012", "a-00002-of-00012"], "a", 12)},
        reference=_missing("^{stem}-{n:05}-of-{total:05}$"),
        mistakes={
            "You count a shard with another total as present.": _missing("^{stem}-{n:05}"),
            "You count a shard with another stem as present.": _missing("-{n:05}-of-{total:05}"),
        },
    ),
    "count_batches": Exercise(
        inputs=lambda r: tuple(r.integers([20, 2, 2], [60, 9, 6]).tolist()),
        edges=lambda r: tuple(sizes(r, 3, most=5)),
        cases={"an exact division, which floats can miss by a rounding error": (29, 7, 7)},
        reference=lambda n, size, epochs: (-(-n // size) * epochs, -(-n * epochs // size)),
        mistakes={
            "A short batch counts too: round up.": lambda n, s, e: (n // s * e, n * e // s),
            "Your two numbers are swapped. Batching first gives a short batch in every epoch.": (
                lambda n, s, e: (-(-n * e // s), -(-n // s) * e)
            ),
        },
    ),
    "shuffled_batches": Exercise(
        inputs=lambda r: (np.arange(82.0).reshape(41, 2), np.arange(41), int(r.integers(3, 7)), r),
        edges=_tiny_examples,
        reference=_together,
        observe=_pairing,
        planted=lambda x, y, size, r: _cut(r.permutation(x), r.permutation(y), size),
        mistakes={
            _UNSHUFFLED: lambda x, y, size, _: _cut(x, y, size),
        },
    ),
}
