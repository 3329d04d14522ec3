"""Worked answers for lesson 15."""

import numpy as np


def find_shift(source_lengths, target_lengths):
    middle = np.arange(3, len(source_lengths) - 3)  # so that every shift stays inside

    def agreement(k):
        return np.corrcoef(source_lengths[middle], target_lengths[middle + k])[0, 1]

    return max(range(-3, 4), key=agreement)


def size_for_coverage(counts, share):
    covered = np.cumsum(np.sort(counts)[::-1]) / counts.sum()
    return int(np.argmax(covered >= share)) + 1


def stutters(tokens):
    for width in range(1, len(tokens) // 2 + 1):
        for start in range(len(tokens) - 2 * width + 1):
            if tokens[start : start + width] == tokens[start + width : start + 2 * width]:
                return True
    return False


def final_result(trials):
    chosen = min(trials, key=lambda trial: trial["valid_perplexity"])  # the test set has no vote
    return chosen["name"], chosen["test_bleu"]
