"""Worked solutions for lesson 16."""

from collections import Counter
from itertools import pairwise

import numpy as np


def tokens_saved(word_counts, pair):
    saved = 0
    for tokens, count in word_counts.items():
        i = 0
        while i < len(tokens):
            if tokens[i : i + 2] == pair:
                saved += count
                i += 2  # a merged token cannot begin the next pair, so "a a a" saves only one
            else:
                i += 1
    return saved


def apply_merges(tokens, merges):
    # The bug took the leftmost possible pair. The order of the merges must decide instead.
    for pair in merges:
        i = 0
        while i < len(tokens) - 1:
            if tokens[i : i + 2] == pair:
                tokens = (*tokens[:i], pair[0] + pair[1], *tokens[i + 2 :])
            i += 1
    return tokens


def learn_on_ids(ids, how_many):
    merges = []
    while len(merges) < how_many and len(ids) > 1:
        counts = Counter(pairwise(ids))
        # The highest count wins, and then the smallest pair.
        pair = min(counts, key=lambda pair: (-counts[pair], pair))
        merged = []
        for i in ids:
            if merged and (merged[-1], i) == pair:
                merged[-1] = 256 + len(merges)  # a new id, so it cannot match again
            else:
                merged.append(i)
        merges.append(pair)
        ids = merged
    return merges, ids


def decode_ids(ids, merges):
    # A merge uses only earlier ids, so one pass gives the bytes of every id.
    spellings = [bytes([byte]) for byte in range(256)]
    for first, second in merges:
        spellings.append(spellings[first] + spellings[second])
    # Join before decoding, since a token may hold only part of a character.
    return b"".join(spellings[i] for i in ids).decode(errors="ignore")


def best_score(word, log_p):
    best = [0.0]  # best[n] is the score of the first n characters
    for end in range(1, len(word) + 1):
        # Try each place at which the last token could start.
        scores = [best[start] + log_p.get(word[start:end], -np.inf) for start in range(end)]
        best.append(max(scores))
    return best[-1]
