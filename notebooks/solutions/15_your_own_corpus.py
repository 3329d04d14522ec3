"""Worked answers for lesson 15."""

import numpy as np


def find_shift(source_lengths, target_lengths):
    middle = np.arange(3, len(source_lengths) - 3)  # so that every shift stays inside

    def agreement(k):
        return np.corrcoef(source_lengths[middle], target_lengths[middle + k])[0, 1]

    return max(range(-3, 4), key=agreement)


def size_for_sentences(sentences, wanted):
    needs = sorted(max(ids) + 1 for ids in sentences)  # a sentence waits for its rarest token
    return needs[wanted - 1]


def stutters(tokens):
    for width in range(1, len(tokens) // 2 + 1):
        for start in range(len(tokens) - 2 * width + 1):
            if tokens[start : start + width] == tokens[start + width : start + 2 * width]:
                return True
    return False


def final_result(trials):
    # The test set has no vote, and perplexities over different vocabularies do not compare.
    chosen = max(trials, key=lambda trial: trial["valid_bleu"])
    return chosen["name"], chosen["test_bleu"]
