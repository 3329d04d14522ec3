"""Worked answers for lesson 06."""

import math


def split_records(raw):
    records, position = [], 0
    while position < len(raw):
        length = int.from_bytes(raw[position : position + 8], "little")
        records.append(raw[position + 12 : position + 12 + length])
        position += 12 + length + 4
    return records


def missing_shards(names, stem, total):
    return [n for n in range(total) if f"{stem}-{n:05}-of-{total:05}" not in names]


def count_batches(count, size, epochs):
    # Repeating first lets a batch run across the end of an epoch, so only the very last is short.
    return math.ceil(count / size) * epochs, math.ceil(count * epochs / size)


def shuffled_batches(x, y, size, random):
    order = random.permutation(len(x))  # one order for both, or the labels are lost
    x, y = x[order], y[order]
    return [(x[n : n + size], y[n : n + size]) for n in range(0, len(x), size)]
