"""Worked answers for lesson 07."""

import numpy as np


def decontaminate(train, test):
    sources, targets = {source for source, _ in test}, {target for _, target in test}
    return [(s, t) for s, t in train if s not in sources and t not in targets]


def spoiled_share(sentences, known):
    return sum(any(token not in known for token in s) for s in sentences) / len(sentences)


def size_for_coverage(counts, share):
    covered = np.cumsum(sorted(counts, reverse=True)) / sum(counts)
    return int(np.argmax(covered >= share)) + 1  # argmax finds the first True, counting from 0


def mask_of(ids):
    # Id 0 is <unk> as well as padding, so the old mask hid every unknown word.
    # A sentence really ends at its <eos>, id 2, which is itself a real token.
    last = np.argmax(ids == 2, axis=1)
    return (np.arange(ids.shape[1]) <= last[:, None]).astype(float)
