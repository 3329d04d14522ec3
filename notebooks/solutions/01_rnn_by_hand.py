"""Worked answers for lesson 01."""

import numpy as np


def count_weights(inputs, width, outputs):
    return (inputs + width + 1) * width + (width + 1) * outputs  # each 1 is a bias


def final_states(x, lengths, W_x, W_h, b):
    # A row that has ended keeps its old state. This is what a mask does in a Keras RNN.
    # With the lesson's function it is one line: rnn(x, W_x, W_h, b)[range(len(x)), lengths - 1]
    h = np.zeros((len(x), len(b)))
    for t in range(x.shape[1]):
        h = np.where(t < lengths[:, None], np.tanh(x[:, t] @ W_x + h @ W_h + b), h)
    return h


def backward_states(x, W_x, W_h, b):
    h = np.zeros((len(x), len(b)))
    states = []
    for t in reversed(range(x.shape[1])):
        h = np.tanh(x[:, t] @ W_x + h @ W_h + b)
        states.append(h)
    # The states were collected in the order of reading, last position first. Turn them round.
    return np.stack(states[::-1], axis=1)


def delay_line(k):
    # A conveyor belt of k + 1 slots: the present input, and the k before it.
    W_x, W_h, W_y = np.zeros((1, k + 1)), np.zeros((k + 1, k + 1)), np.zeros((k + 1, 1))
    W_x[0, 0] = 1  # write to slot 0
    for slot in range(k):
        W_h[slot, slot + 1] = 1  # move each slot to the next
    W_y[k, 0] = 1  # read the last
    return W_x, W_h, W_y
