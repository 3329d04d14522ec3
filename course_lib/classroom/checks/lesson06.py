"""Checks for lesson 06. Reading on gives the answers away."""

from collections.abc import Callable

import numpy as np

from course_lib.classroom.checks.exercise import Exercise


def _record_file(random: np.random.Generator) -> tuple:
    records = [random.bytes(size) for size in random.permutation([0, 2, 5, 9, 260])]
    framed = (len(r).to_bytes(8, "little") + random.bytes(4) + r + random.bytes(4) for r in records)
    return (b"".join(framed),)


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


def _missing(form: str) -> Callable:
    """`form` is what a name, with ^ in front, must contain to count."""
    return lambda names, stem, total: [
        n
        for n in range(total)
        if not any(form.format(stem=stem, n=n, total=total) in f"^{name}" for name in names)
    ]


def _cut(x: np.ndarray, y: np.ndarray, size: int) -> list[tuple]:
    return [(x[n : n + size], y[n : n + size]) for n in range(0, len(x), size)]


def _together(x: np.ndarray, y: np.ndarray, size: int, random: np.random.Generator) -> list[tuple]:
    order = random.permutation(len(x))
    return _cut(x[order], y[order], size)


def _pairing(batches: list, x: np.ndarray, y: np.ndarray, size: int, _: object) -> str:
    if [len(labels) for _, labels in batches] != [len(labels) for _, labels in _cut(x, y, size)]:
        return "batches of the wrong sizes"
    rows, labels = (np.concatenate(part) for part in zip(*batches, strict=True))
    if sorted(labels) != list(y) or not np.array_equal(rows, x[labels]):
        return "examples that have lost their labels"
    return "the order as it was" if np.array_equal(labels, y) else "shuffled, with the right labels"


EXERCISES = {
    "split_records": Exercise(
        inputs=_record_file,
        reference=_records,
        observe=lambda records, _: [bytes(memoryview(record)).hex() for record in records],
        mistakes={
            "A record starts after its length and the length's checksum: 12 bytes in.": (
                lambda raw: _records(raw, early=4)
            ),
            "Each of your records ends with its checksum.": lambda raw: _records(raw, late=4),
        },
    ),
    "missing_shards": Exercise(
        inputs=_folder,
        reference=_missing("^{stem}-{n:05}-of-{total:05}"),
        mistakes={
            "A stale shard, with another total, is counted as there.": _missing("^{stem}-{n:05}"),
            "A shard with another stem is counted as there.": _missing("-{n:05}-of-{total:05}"),
        },
    ),
    "count_batches": Exercise(
        inputs=lambda r: tuple(r.integers([20, 2, 2], [60, 9, 6]).tolist()),
        reference=lambda n, size, epochs: (-(-n // size) * epochs, -(-n * epochs // size)),
        mistakes={
            "A short batch counts too: round up.": lambda n, s, e: (n // s * e, n * e // s),
            "The other way round: batching first gives a short batch in every epoch.": (
                lambda n, s, e: (-(-n * e // s), -(-n // s) * e)
            ),
        },
    ),
    "shuffled_batches": Exercise(
        inputs=lambda r: (r.normal(size=(23, 2)), np.arange(23), int(r.integers(3, 7)), r),
        reference=_together,
        observe=_pairing,
        planted=lambda x, y, size, r: _cut(r.permutation(x), r.permutation(y), size),
        mistakes={
            "The labels match now, but nothing is shuffled. Use one order for both.": (
                lambda x, y, size, _: _cut(x, y, size)
            ),
        },
    ),
}
