"""Worked answers for lesson 08."""

import numpy as np


def budget_sizes(lengths, budget):
    sizes = [0]
    for length in lengths:  # sorted, so the newest sentence is the longest
        if (sizes[-1] + 1) * length > budget:
            sizes.append(0)
        sizes[-1] += 1
    return sizes


def fill_batch(buffer, sentences):
    for row, sentence in enumerate(sentences):
        buffer[row, : len(sentence)] = sentence
        buffer[row, len(sentence) :] = 0  # or the padding holds ids from an earlier batch
    return buffer[: len(sentences), : max(map(len, sentences))]


def reverse_rows(ids, lengths):
    columns = np.arange(ids.shape[1])
    index = np.where(columns < lengths[:, None], lengths[:, None] - 1 - columns, columns)
    return np.take_along_axis(ids, index, axis=1)


def epoch_seconds(gather, use, count):
    # The slower side never waits, once it has begun; the faster side adds one turn at one end.
    return count * (gather + use), count * max(gather, use) + min(gather, use)
