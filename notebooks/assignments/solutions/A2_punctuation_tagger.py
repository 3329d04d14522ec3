"""Assignment A2, solved."""

from collections import Counter, defaultdict

import keras
import numpy as np
import tensorflow as tf


def make_labels(text):
    words, cases, marks = [], [], []
    for piece in text.split():
        inside = [n for n, character in enumerate(piece) if character.isalnum()]
        if not inside:
            continue
        word, ending = piece[inside[0] : inside[-1] + 1], piece[inside[-1] + 1 :]
        words.append(word.lower())
        cases.append(int(word[0].isupper()))
        if "?" in ending:
            marks.append(3)
        elif set(".!") & set(ending):
            marks.append(2)
        elif set(",;:") & set(ending):
            marks.append(1)
        else:
            marks.append(0)
    return words, cases, marks


def make_batches(examples, budget, random):
    shuffled = [examples[n] for n in random.permutation(len(examples))]
    groups = []
    for example in sorted(shuffled, key=lambda example: len(example[0])):
        if not groups or (len(groups[-1]) + 1) * len(example[0]) > budget:
            groups.append([])
        groups[-1].append(example)
    batches = []
    for n in random.permutation(len(groups)):
        lengths = np.array([len(ids) for ids, _, _ in groups[n]], "int32")
        arrays = [np.full((len(lengths), lengths.max()), fill, "int32") for fill in (0, -1, -1)]
        for row, example in enumerate(groups[n]):
            for array, values in zip(arrays, example, strict=True):
                array[row, : len(values)] = values
        batches.append((*arrays, lengths))
    return batches


class Tagger(keras.Model):
    def __init__(self, size, width):
        super().__init__()
        self.embedding = keras.layers.Embedding(size, width)
        self.left_to_right = keras.layers.GRU(width, return_sequences=True)
        self.right_to_left = keras.layers.GRU(width, return_sequences=True)
        self.case_head, self.mark_head = keras.layers.Dense(2), keras.layers.Dense(4)

    def call(self, ids, lengths):
        x = self.embedding(ids)
        f = self.left_to_right(x)
        b = self.right_to_left(tf.reverse_sequence(x, lengths, seq_axis=1))
        b = tf.reverse_sequence(b, lengths, seq_axis=1)
        b *= tf.sequence_mask(lengths, tf.shape(ids)[1], tf.float32)[:, :, None]
        following = tf.pad(b[:, 1:], [[0, 0], [0, 1], [0, 0]])
        case_logits = self.case_head(tf.concat([f, b], axis=2))
        return case_logits, self.mark_head(tf.concat([f, following], axis=2))


def weighted_loss(logits, labels, class_weights):
    safe = tf.maximum(labels, 0)
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(safe, logits)
    weights = tf.gather(class_weights, safe) * tf.cast(labels >= 0, tf.float32)
    return tf.math.divide_no_nan(tf.reduce_sum(weights * losses), tf.reduce_sum(weights))


def f1_scores(predicted, true, classes):
    predicted, true = predicted[true >= 0], true[true >= 0]
    hits = np.array([np.sum((predicted == c) & (true == c)) for c in range(1, classes)])
    totals = np.array([np.sum(predicted == c) + np.sum(true == c) for c in range(1, classes)])
    return 2 * hits / np.maximum(totals, 1), 2 * hits.sum() / max(totals.sum(), 1)


def fit_baseline(examples):
    cases, marks = defaultdict(Counter), defaultdict(Counter)
    for ids, its_cases, its_marks in examples:
        for word, case in zip(ids[1:], its_cases[1:], strict=True):
            cases[word][case] += 1
        for word, mark in zip(ids[:-1], its_marks[:-1], strict=True):
            marks[word][mark] += 1

    def commonest(counts, classes):  # in a tie, `max` takes the first
        return max(range(classes), key=lambda label: counts[label])

    def predict(ids):
        case_of = [commonest(cases[word], 2) for word in ids]
        mark_of = [commonest(marks[word], 4) for word in ids]
        return [1, *case_of[1:]], [*mark_of[:-1], 2]

    return predict


def make_trainer(size, width, rate, mark_weights, network=None, loss_of=None):
    network, loss_of = network or Tagger, loss_of or weighted_loss
    model = network(size, width)
    model(tf.zeros([1, 1], tf.int32), tf.ones([1], tf.int32))
    optimizer = keras.optimizers.Adam(rate, global_clipnorm=1.0)
    optimizer.build(model.trainable_variables)
    matrix = tf.TensorSpec([None, None], tf.int32)

    @tf.function(input_signature=[matrix, matrix, matrix, tf.TensorSpec([None], tf.int32)])
    def step(ids, cases, marks, lengths):
        with tf.GradientTape() as tape:
            case_logits, mark_logits = model(ids, lengths)
            loss = loss_of(case_logits, cases, tf.ones(2))
            loss += loss_of(mark_logits, marks, mark_weights)
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply([tf.convert_to_tensor(g) for g in gradients], model.trainable_variables)
        return loss

    return model, optimizer, step
