"""Does TensorFlow compute on a device? It may list a GPU for which its libraries have no code.

    python -m course_tools.first_step GPU:0

Run it in a process of its own, since a missing kernel can end Python.
"""

import sys

import numpy as np

from course_lib.backend import keras, tf


def compute_on(device: str) -> None:
    """A matrix product and one training step of an LSTM. Raises unless both are right."""
    x = np.random.default_rng(0).normal(size=(4, 8, 8)).astype("float32")  # [batch, time, width]
    with tf.device(device):
        product = tf.matmul(x, x)
        lstm = keras.layers.LSTM(8, seed=0)
        optimizer = keras.optimizers.SGD(0.1)
        with tf.GradientTape() as tape:
            before = tf.reduce_mean(lstm(x) ** 2)
        optimizer.apply(tape.gradient(before, lstm.trainable_variables), lstm.trainable_variables)
        after = tf.reduce_mean(lstm(x) ** 2)
    if not product.device.endswith(device):
        raise RuntimeError(f"The product was computed on {product.device}, not on {device}")
    if not np.allclose(product, x @ x, atol=1e-4):
        raise RuntimeError("A matrix product came out wrong")
    if not after < before:
        raise RuntimeError("A training step of an LSTM did not lower its loss")


if __name__ == "__main__":
    compute_on(sys.argv[1])
