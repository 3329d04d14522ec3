"""Assignment A3, solved."""

from collections import Counter
from itertools import pairwise

import keras
import numpy as np
import tensorflow as tf


def pad_pairs(pairs, start, end):
    def padded(rows, fill, dtype="int32"):
        longest = max(map(len, rows))
        return np.array([[*row, *[fill] * (longest - len(row))] for row in rows], dtype)

    source = padded([ids for ids, _ in pairs], 0)
    mask = padded([[1] * len(ids) for ids, _ in pairs], 0, "float32")
    inputs = padded([[start, *ids] for _, ids in pairs], 0)
    return source, mask, inputs, padded([[*ids, end] for _, ids in pairs], -1)


def attention_weights(queries, keys, mask):
    scores = tf.matmul(queries, keys, transpose_b=True) / keys.shape[-1] ** 0.5
    scores = tf.where(mask[:, None, :] > 0, scores, -1e9)
    with_null = tf.pad(scores, [[0, 0], [0, 0], [0, 1]])  # one more score, of 0
    return tf.nn.softmax(with_null)[:, :, :-1]


class Encoder(keras.Layer):
    def __init__(self, size, width):
        super().__init__()
        self.embedding = keras.layers.Embedding(size, width)
        self.convolution = keras.layers.Conv1D(width, 3, padding="same")
        gru = keras.layers.GRU(width // 2, return_sequences=True)
        self.grus = keras.layers.Bidirectional(gru)
        self.word_norm = keras.layers.LayerNormalization()
        self.memory_norm = keras.layers.LayerNormalization()

    def call(self, source, source_mask):
        keep = source_mask[:, :, None]
        e = self.embedding(source) * keep
        words = self.word_norm(e + tf.nn.relu(self.convolution(e))) * keep
        memory = self.memory_norm(self.grus(words, mask=source_mask > 0)) * keep
        return words, memory


class Decoder(keras.Layer):
    def __init__(self, size, width, attend):
        super().__init__()
        self.attend = attend
        self.embedding = keras.layers.Embedding(size, width)
        self.bridge = keras.layers.Dense(width, activation="tanh")
        self.gru = keras.layers.GRU(width, return_sequences=True, return_state=True)
        self.query, self.combine = keras.layers.Dense(width), keras.layers.Dense(width)
        self.norm = keras.layers.LayerNormalization()
        self.bias = self.add_weight(shape=[size], initializer="zeros")

    def call(self, inputs, state, words, memory, source_mask):
        size, width = self.embedding.input_dim, self.embedding.output_dim
        if state is None:
            total = tf.reduce_sum(memory * source_mask[:, :, None], axis=1)
            state = self.bridge(total / tf.reduce_sum(source_mask, axis=1, keepdims=True))
        h, state = self.gru(self.embedding(inputs) * width**0.5, initial_state=state)
        weights = self.attend(self.query(h), memory, source_mask)
        joined = tf.reshape(tf.concat([h, weights @ memory], axis=2), [-1, 2 * width])
        features = self.norm(self.combine(joined) + tf.reshape(weights @ words, [-1, width]))
        logits = tf.matmul(features, self.embedding.embeddings, transpose_b=True) + self.bias
        return tf.reshape(logits, [tf.shape(inputs)[0], -1, size]), state, weights


def search(log_probs, beam, end, reward, max_length):
    live, finished = [(0.0, [])], []
    for _ in range(max_length):
        offers = []
        for (score, ids), row in zip(live, log_probs([ids for _, ids in live]), strict=True):
            totals = score + row + reward
            totals[[b for a, b in pairwise(ids) if a == ids[-1]]] = -np.inf
            best = np.argsort(-totals)[:beam]
            offers += [(float(totals[n]), [*ids, int(n)]) for n in best if totals[n] > -np.inf]
        kept = sorted(offers, reverse=True)[:beam]
        finished += [offer for offer in kept if offer[1][-1] == end]
        live = [offer for offer in kept if offer[1][-1] != end]
        if not live:
            break
    return sorted(finished + live, reverse=True)


def count_errors(output, reference):
    ours, theirs = Counter(output), Counter(reference)
    surplus = ours - theirs
    repeated = sum(count for word, count in surplus.items() if word in theirs)
    longest = np.zeros((len(output) + 1, len(reference) + 1), int)  # common subsequences
    for i, word in enumerate(output):
        for j, other in enumerate(reference):
            extended = longest[i, j] + (word == other)
            longest[i + 1, j + 1] = max(extended, longest[i, j + 1], longest[i + 1, j])
    moved = (ours & theirs).total() - int(longest[-1, -1])
    return (theirs - ours).total(), surplus.total() - repeated, repeated, moved


class Translator(keras.Model):  # the notebook has this one already
    def __init__(self, source_size, target_size, width):
        super().__init__()
        self.encoder = Encoder(source_size, width)
        self.decoder = Decoder(target_size, width, attention_weights)

    def call(self, source, source_mask, inputs):
        words, memory = self.encoder(source, source_mask)
        return self.decoder(inputs, None, words, memory, source_mask)[0]


def make_trainer(source_size, target_size, width, rate, network=None):
    network = network or Translator
    model = network(source_size, target_size, width)
    model(tf.zeros([1, 1], tf.int32), tf.ones([1, 1]), tf.zeros([1, 1], tf.int32))
    optimizer = keras.optimizers.Adam(rate, global_clipnorm=1.0)
    optimizer.build(model.trainable_variables)
    ids, floats = (tf.TensorSpec([None, None], kind) for kind in (tf.int32, tf.float32))

    @tf.function(input_signature=[ids, floats, ids, ids])
    def step(source, source_mask, inputs, labels):
        with tf.GradientTape() as tape:
            logits = model(source, source_mask, inputs)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.maximum(labels, 0), logits)
            real = tf.cast(labels >= 0, tf.float32)
            loss = tf.reduce_sum(losses * real) / tf.reduce_sum(real)
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply([tf.convert_to_tensor(g) for g in gradients], model.trainable_variables)
        return loss

    return model, optimizer, step
