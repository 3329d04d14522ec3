"""The book's language model and recipe, in stock Keras layers and a stock optimizer.

It gets every setting that we found to help: a memory pool, oneDNN, one flat product for the
logits, and a step that is traced once. `benchmarks/language_model.py` runs it.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

import keras
import numpy as np
import tensorflow as tf

from peers.protocol import ROWS, WIDTH, WINDOW, WORDS, serve


class LanguageModel(keras.Model):
    def __init__(self) -> None:
        super().__init__()

        def uniform() -> Any:
            return keras.initializers.RandomUniform(-0.05, 0.05)

        self.embedding = keras.layers.Embedding(WORDS, WIDTH, embeddings_initializer=uniform())
        self.lstms = [
            keras.layers.LSTM(
                WIDTH,
                return_sequences=True,
                return_state=True,
                kernel_initializer=uniform(),
                recurrent_initializer=uniform(),
            )
            for _ in range(2)
        ]
        self.dropout = keras.layers.Dropout(0.1)
        self.bias = self.add_weight(shape=[WORDS], initializer="zeros")

    def call(self, ids: Any, state: Any, training: bool = False) -> tuple[Any, Any]:
        x, new_state = self.dropout(self.embedding(ids), training=training), []
        for layer, old in zip(self.lstms, state, strict=True):
            x, *new = layer(x, initial_state=old, training=training)
            x = self.dropout(x, training=training)
            new_state.append(new)
        logits = tf.matmul(tf.reshape(x, [-1, WIDTH]), self.embedding.embeddings, transpose_b=True)
        return tf.nn.bias_add(logits, self.bias), new_state


def zeros(rows: int) -> Any:
    return [[tf.zeros([rows, WIDTH]) for _ in "hc"] for _ in range(2)]


def build() -> tuple[Callable[..., float], Callable[[np.ndarray], float]]:
    keras.utils.set_random_seed(0)
    model, optimizer = LanguageModel(), keras.optimizers.SGD(1.0, global_clipnorm=5.0)
    model(tf.zeros([ROWS, WINDOW], tf.int32), zeros(ROWS))
    optimizer.build(model.trainable_variables)

    def summed_loss(inputs: Any, targets: Any, state: Any, training: bool) -> Any:
        logits, state = model(inputs, state, training=training)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.reshape(targets, [-1]), logits)
        return tf.reduce_sum(losses), state

    @tf.function
    def update(inputs: Any, targets: Any, state: Any) -> Any:
        with tf.GradientTape() as tape:
            total, state = summed_loss(inputs, targets, state, True)
            objective = total / ROWS
        optimizer.apply(tape.gradient(objective, model.trainable_variables))
        return total, state

    carried, score = zeros(ROWS), tf.function(summed_loss)

    def step(inputs: np.ndarray, targets: np.ndarray, afresh: bool) -> float:
        nonlocal carried
        total, carried = update(inputs, targets, zeros(ROWS) if afresh else carried)
        return float(total) / inputs.size

    def perplexity(ids: np.ndarray) -> float:
        total, state = 0.0, zeros(1)
        for start in range(0, len(ids) - 1, 500):
            window = ids[None, start : start + 501]
            loss, state = score(window[:, :-1], window[:, 1:], state, False)
            total += float(loss)
        return float(np.exp(total / (len(ids) - 1)))

    return step, perplexity


if __name__ == "__main__":
    serve(sys.argv[1:], *build())
