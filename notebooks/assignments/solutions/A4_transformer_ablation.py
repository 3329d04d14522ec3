"""Assignment A4, solved."""

from functools import partial

import keras
import numpy as np
import tensorflow as tf

CHANGE = {"gated": False}  # the ablation that the model answers describe


class Linear(keras.Layer):  # the notebook has this one already
    def __init__(self, inputs, outputs):
        super().__init__()
        self.kernel = self.add_weight(shape=[inputs, outputs], initializer="glorot_uniform")

    def call(self, x):
        inputs, outputs = self.kernel.shape
        flat = tf.reshape(x, [-1, inputs]) @ self.kernel
        return tf.reshape(flat, [tf.shape(x)[0], -1, outputs])


def distance_bias(heads, time, source, strength=1.0):
    positions = tf.range(source)
    distances = tf.cast(positions[source - time :, None] - positions, tf.float32)
    slopes = strength * 2.0 ** -np.arange(heads, dtype="float32")
    return tf.where(distances >= 0, -slopes[:, None, None] * distances, -1e9)


def shared_attention(queries, keys, values, bias, cap=10.0):
    batch, heads, time = tf.shape(queries)[0], queries.shape[1], tf.shape(queries)[2]
    rows = tf.reshape(queries, [batch, heads * time, keys.shape[-1]])  # all heads in one product
    scores = tf.matmul(rows, keys, transpose_b=True) / keys.shape[-1] ** 0.5
    scores = tf.reshape(cap * tf.tanh(scores / cap), [batch, heads, time, -1])
    weights = tf.reshape(tf.nn.softmax(scores + bias), [batch, heads * time, -1])
    return tf.reshape(weights @ values, [batch, heads, time, values.shape[-1]])


class FeedForward(keras.Layer):
    def __init__(self, width, gated=True):
        super().__init__()
        hidden = 2 * width if gated else 3 * width
        self.gate = Linear(width, hidden) if gated else None
        self.up, self.down = Linear(width, hidden), Linear(hidden, width)

    def call(self, x):
        if self.gate is None:
            return self.down(tf.nn.relu(self.up(x)))
        return self.down(tf.nn.silu(self.gate(x)) * self.up(x))


class ParallelBlock(keras.Layer):
    def __init__(self, width, heads, bias, attend, feed_forward):
        super().__init__()
        self.heads, self.bias, self.attend, self.feed_forward = heads, bias, attend, feed_forward
        self.norm = keras.layers.RMSNormalization()
        self.query, self.combine = Linear(width, width), Linear(width, width)
        self.key, self.value = Linear(width, width // heads), Linear(width, width // heads)

    def call(self, x, cache):
        batch, time, width = tf.shape(x)[0], tf.shape(x)[1], x.shape[2]
        n = self.norm(x)
        queries = tf.reshape(self.query(n), [batch, time, self.heads, width // self.heads])
        keys, values = self.key(n), self.value(n)
        if cache is not None:
            keys = tf.concat([cache[0], keys], axis=1)
            values = tf.concat([cache[1], values], axis=1)
        bias = self.bias(self.heads, time, tf.shape(keys)[1])
        context = self.attend(tf.transpose(queries, [0, 2, 1, 3]), keys, values, bias)
        context = tf.reshape(tf.transpose(context, [0, 2, 1, 3]), [batch, time, width])
        return x + self.combine(context) + self.feed_forward(n), (keys, values)


def continue_greedily(model, prompts, length, chunk):
    caches = None
    for start in range(0, prompts.shape[1], chunk):
        logits, caches = model(prompts[:, start : start + chunk], caches)
    new = [np.argmax(logits[:, -1], axis=1).astype("int32")]
    while len(new) < length:
        logits, caches = model(new[-1][:, None], caches)
        new.append(np.argmax(logits[:, -1], axis=1).astype("int32"))
    return np.stack(new, axis=1)


def paired_interval(changed, control, t):
    differences = np.subtract(changed, control)
    margin = t * differences.std(ddof=1) / len(differences) ** 0.5
    return differences.mean(), differences.mean() - margin, differences.mean() + margin


class CharacterModel(keras.Model):  # the notebook has this one already
    def __init__(self, size, width=64, heads=4, layers=3, strength=1.0, cap=10.0, gated=True):
        super().__init__()
        bias, attend = partial(distance_bias, strength=strength), partial(shared_attention, cap=cap)
        self.embedding = keras.layers.Embedding(size, width, keras.initializers.RandomNormal(0, 1))
        self.blocks = [
            ParallelBlock(width, heads, bias, attend, FeedForward(width, gated))
            for _ in range(layers)
        ]
        self.norm, self.head = keras.layers.RMSNormalization(), Linear(width, size)

    def call(self, ids, caches):
        x, new = self.embedding(ids), []
        for block, cache in zip(self.blocks, caches or [None] * len(self.blocks), strict=True):
            x, cache = block(x, cache)
            new.append(cache)
        return self.head(self.norm(x)), new


def make_trainer(size, rate, network=None, **settings):
    network = network or CharacterModel
    model = network(size, **settings)
    model(tf.zeros([1, 1], tf.int32), None)
    optimizer = keras.optimizers.Adam(rate, global_clipnorm=1.0)
    optimizer.build(model.trainable_variables)

    @tf.function
    def step(windows):
        with tf.GradientTape() as tape:
            logits, _ = model(windows[:, :-1], None)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(windows[:, 1:], logits)
            loss = tf.reduce_mean(losses)
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply([tf.convert_to_tensor(g) for g in gradients], model.trainable_variables)
        return loss

    return model, optimizer, step
