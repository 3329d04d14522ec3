"""Worked answers for lesson 10."""

import numpy as np


def corpus_perplexity(mean_losses, token_counts):
    total_loss = np.sum(mean_losses * token_counts)
    return np.exp(total_loss / np.sum(token_counts))


def cut_windows(ids, batch, time):
    # The old code dealt neighbouring pieces to neighbouring rows, so the text that followed
    # row 0 was in row 1, and not in the next window. Cut the long rows first, and then windows.
    return ids.reshape(batch, -1, time).transpose(1, 0, 2)


def count_weights(size, width, layers, tied):
    tables = size * width * (1 if tied else 2)  # 3,000,000 in the book's model: two thirds of it
    lstm = 4 * (width * width + width * width + width)  # W_x, W_h and b, for f, i, o and g
    return tables + layers * lstm + size


def top_k(logits, k):
    best = np.argsort(logits)[-k:]
    probabilities = np.zeros(len(logits))
    probabilities[best] = np.exp(logits[best] - logits.max())
    return probabilities / probabilities.sum()
