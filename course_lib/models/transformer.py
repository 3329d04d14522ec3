"""The Transformer: an encoder and a decoder, made of the blocks in `blocks.py`.

Lesson 17 builds it, and lists where it differs from the paper of Vaswani and others (2017).
"""

from typing import NamedTuple

import numpy as np

from course_lib.backend import keras, tf
from course_lib.models.blocks import (
    KeysAndValues,
    Linear,
    MultiHeadAttention,
    TransformerBlock,
    rms_norm,
)
from course_lib.models.layers import MASKED, Network, embedding, shift_right
from course_lib.planning.configs import TransformerConfig

Cache = list[KeysAndValues]  # of the target so far, for each decoder block


class Memory(NamedTuple):
    """The encoded source, ready for cross-attention."""

    layers: list[KeysAndValues]  # one for each decoder block
    padding_mask: tf.Tensor  # [batch, 1, 1, source]


def sinusoids(positions: tf.Tensor, width: int) -> tf.Tensor:
    """Encode positions as [time, width]: sines, then cosines, of wavelengths 2 pi to 200 pi."""
    frequencies = 100.0 ** -(np.arange(0, width, 2, dtype=np.float32) / width)
    angles = tf.cast(positions, tf.float32)[:, None] * frequencies
    return tf.concat([tf.sin(angles), tf.cos(angles)], axis=1)[:, :width]  # the width may be odd


class DecoderBlock(TransformerBlock):
    """Self-attention, then cross-attention to the source, then a feed-forward network."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        self.cross_norm = rms_norm(config.width)
        self.cross_attention = MultiHeadAttention(config.width, config.heads)

    def call(  # type: ignore[override]
        self,
        x: tf.Tensor,
        causal_mask: tf.Tensor,
        past: KeysAndValues | None,
        padding_mask: tf.Tensor,
        source: KeysAndValues,
        training: bool = False,
    ) -> tuple[tf.Tensor, KeysAndValues, tf.Tensor]:
        """Return the next `x`, the keys and values so far, and the cross-attention's weights."""
        update, cache, _ = self.self_attention(self.self_norm(x), causal_mask, past)
        x = self.add_residual(x, update, training)
        update, _, weights = self.cross_attention(self.cross_norm(x), padding_mask, source=source)
        x = self.add_residual(x, update, training)
        x = self.add_residual(x, self.feed_forward(self.feed_norm(x)), training)
        return x, cache, weights


class Transformer(Network):
    """A translator made of attention. Its softmax shares the target's embedding."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.source_embedding = embedding(config.source_size, width, init_range=width**-0.5)
        self.target_embedding = embedding(config.target_size, width, init_range=width**-0.5)
        self.encoder = [TransformerBlock(config) for _ in range(config.encoder_layers)]
        self.decoder = [DecoderBlock(config) for _ in range(config.decoder_layers)]
        self.encoder_norm = rms_norm(width)
        self.decoder_norm = rms_norm(width)
        self.projection = Linear(width, width)
        self.output_norm = rms_norm(width)
        self.bias = self.add_weight(shape=[config.target_size], initializer="zeros")
        self.embedding_dropout = keras.layers.Dropout(config.embedding_dropout)
        self.built = True

    @property
    def output_table(self) -> keras.Variable:
        return self.target_embedding.embeddings

    def encode(
        self, source: tf.Tensor, mask: tf.Tensor, training: bool = False
    ) -> tuple[Memory, Cache]:
        """Run the encoder on ids [batch, source]. `mask` is 1 on tokens and 0 on padding.

        Returns the memory, and the decoder's first state: a cache with no position in it.
        """
        padding_mask = MASKED * (1 - tf.convert_to_tensor(mask)[:, None, None, :])
        positions = tf.range(tf.shape(source)[1])
        x = self._embed(self.source_embedding, source, positions, training)
        for block in self.encoder:
            x, _ = block(x, padding_mask, training=training)
        x = self.encoder_norm(x)  # [batch, source, width]

        # Every step of the decoder needs the source's keys and values, so they are made once.
        layers = [block.cross_attention.keys_and_values(x) for block in self.decoder]
        heads = self.config.heads
        empty = tf.zeros([tf.shape(source)[0], heads, 0, self.config.width // heads])
        return Memory(layers, padding_mask), [KeysAndValues(empty, empty) for _ in self.decoder]

    def step(
        self, previous: tf.Tensor, state: Cache | None, memory: Memory, training: bool = False
    ) -> tuple[tf.Tensor, Cache, tf.Tensor]:
        """Run the decoder on ids [batch, time] that follow the positions in `state`, if any.

        Returns features [batch, time, width], the next state, and the last block's attention
        weights [batch, time, source], averaged over its heads.
        """
        start = 0 if state is None else tf.shape(state[0].keys)[2]
        positions = tf.range(start + tf.shape(previous)[1])
        is_future = positions > positions[start:, None]  # [time, start + time]
        causal_mask = MASKED * tf.cast(is_future, tf.float32)

        x = self._embed(self.target_embedding, previous, positions[start:], training)
        new_state = []
        for depth, block in enumerate(self.decoder):
            past = None if state is None else state[depth]
            x, cache, weights = block(
                x, causal_mask, past, memory.padding_mask, memory.layers[depth], training=training
            )
            new_state.append(cache)
        features = self.output_norm(self.projection(self.decoder_norm(x)))
        return features, new_state, tf.reduce_mean(weights, axis=1)

    def features(
        self, source: tf.Tensor, source_mask: tf.Tensor, target: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Teacher forcing: features [batch, time, width] for all positions of `target` at once."""
        memory, _ = self.encode(source, source_mask, training)
        features, _, _ = self.step(shift_right(target), None, memory, training)
        return features

    def call(
        self, source: tf.Tensor, source_mask: tf.Tensor, target: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Teacher forcing: logits [batch, time, vocabulary] for each position of `target`."""
        return self.logits(self.features(source, source_mask, target, training))

    def _embed(
        self, table: keras.Layer, ids: tf.Tensor, positions: tf.Tensor, training: bool
    ) -> tf.Tensor:
        width = self.config.width
        x = table(ids) * width**0.5 + 2 * sinusoids(positions, width)
        return self.embedding_dropout(x, training=training)
