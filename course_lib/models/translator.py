"""A recurrent encoder and decoder, with or without attention: the models of lessons 11 and 12."""

from typing import NamedTuple

from course_lib.backend import keras, tf
from course_lib.models.attention import AdditiveAttention, Attention, Memory, dense
from course_lib.models.layers import Network, built, embedding, shift_right
from course_lib.models.recurrent import (
    DroppedWeights,
    LayerState,
    WeightDropout,
    recurrent_layer,
    run_from_state,
    run_padded,
    zero_state,
)
from course_lib.planning.configs import TranslatorConfig


class DecoderState(NamedTuple):
    layers: list[LayerState]
    features: tf.Tensor  # [batch, width]: those of the last position, which input feeding reads


def _encoder_layer(config: TranslatorConfig, depth: int) -> keras.Layer:
    layer = recurrent_layer(config.cell, config.encoder_width, config.init_range)
    if config.bidirectional:
        layer = keras.layers.Bidirectional(layer)
    return built(layer, config.width if depth == 0 else config.encoder_outputs)


def _decoder_layer(config: TranslatorConfig, depth: int) -> keras.Layer:
    layer = recurrent_layer(config.cell, config.width, config.init_range)
    reads_features = config.input_feeding and depth == 0  # beside the embedding
    return built(layer, 2 * config.width if reads_features else config.width)


class Translator(Network):
    def __init__(self, config: TranslatorConfig) -> None:
        super().__init__()
        self.config = config
        width, init_range = config.width, config.init_range
        self.source_embedding = embedding(config.source_size, width, init_range or 0.1)
        self.target_embedding = embedding(config.target_size, width, init_range or 0.1)
        self.encoder = [_encoder_layer(config, depth) for depth in range(config.encoder_layers)]
        self.decoder = [_decoder_layer(config, depth) for depth in range(config.decoder_layers)]
        if config.attention:
            if config.attention == "additive":
                self.attention = AdditiveAttention(width, config.encoder_outputs, init_range)
            else:
                self.attention = Attention()
            self.combine = dense(width + config.encoder_outputs, width, init_range)
            if config.normalise:
                self.memory_norm = built(keras.layers.LayerNormalization(), width)
        if config.normalise:
            self.output_norm = built(keras.layers.LayerNormalization(), width)
        self.bias = self.add_weight(shape=[config.target_size], initializer="zeros")
        self.embedding_dropout = keras.layers.Dropout(config.embedding_dropout)
        self.output_dropout = keras.layers.Dropout(config.output_dropout)
        self.word_dropout = keras.layers.Dropout(config.word_dropout, noise_shape=(None, None, 1))
        self.weight_dropout = WeightDropout(config.weight_dropout)
        self.built = True

    @property
    def output_table(self) -> keras.Variable:
        return self.target_embedding.embeddings

    def encode(
        self, source: tf.Tensor, mask: tf.Tensor, training: bool = False
    ) -> tuple[Memory, DecoderState]:
        """Run the encoder on ids [batch, source]. `mask` is 1 on tokens and 0 on padding.

        Returns the memory, and the decoder's first state.
        """
        config = self.config
        embedded = self._embed(self.source_embedding, source, training)
        dropped = self.weight_dropout.drop_recurrent(self.encoder, training)
        x = embedded
        last_states = []
        for layer in self.encoder:
            x, last_state = run_padded(layer, x, mask, dropped)  # [batch, source, encoder outputs]
            last_states.append(last_state)
        if config.normalise and config.attention:
            x = self.memory_norm(x + embedded)  # a residual connection keeps each word in view

        batch_size = tf.shape(source)[0]
        layers = last_states if config.hand_over else zero_state(self.decoder, batch_size)
        keys = self.attention.keys(x) if config.attention else x
        return Memory(keys, x, mask), DecoderState(layers, tf.zeros([batch_size, config.width]))

    def step(
        self, previous: tf.Tensor, state: DecoderState, memory: Memory, training: bool = False
    ) -> tuple[tf.Tensor, DecoderState, tf.Tensor | None]:
        """Run the decoder on ids [batch, time]. With input feeding, time must be 1.

        Returns features [batch, time, width], the next state, and attention weights
        [batch, time, source] if the model has any.
        """
        embedded = self._embed(self.target_embedding, previous, training)
        dropped = self.weight_dropout.drop_recurrent(self.decoder, training)
        return self._decode(embedded, state, memory, dropped, training)

    def features(
        self, source: tf.Tensor, source_mask: tf.Tensor, target: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Teacher forcing: features [batch, time, width] for each position of `target`."""
        memory, state = self.encode(source, source_mask, training)
        embedded = self._embed(self.target_embedding, shift_right(target), training)
        dropped = self.weight_dropout.drop_recurrent(self.decoder, training)
        if not self.config.input_feeding:
            features, _, _ = self._decode(embedded, state, memory, dropped, training)
            return features

        # Each position reads the features of the one before, so they must be taken in turn.
        def advance(state: DecoderState, x: tf.Tensor) -> DecoderState:
            _, new_state, _ = self._decode(x[:, None], state, memory, dropped, training)
            return new_state

        time_major = tf.transpose(embedded, [1, 0, 2])
        # One iteration at a time, so that dropout draws its numbers in a fixed order.
        states = tf.scan(advance, time_major, state, parallel_iterations=1)
        return tf.transpose(states.features, [1, 0, 2])

    def call(
        self, source: tf.Tensor, source_mask: tf.Tensor, target: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Teacher forcing: logits [batch, time, vocabulary] for each position of `target`."""
        return self.logits(self.features(source, source_mask, target, training))

    def _embed(self, table: keras.Layer, ids: tf.Tensor, training: bool) -> tf.Tensor:
        x = self.embedding_dropout(table(ids), training=training)
        return self.word_dropout(x, training=training)

    def _decode(
        self,
        x: tf.Tensor,
        state: DecoderState,
        memory: Memory,
        dropped: DroppedWeights,
        training: bool,
    ) -> tuple[tf.Tensor, DecoderState, tf.Tensor | None]:
        """The part of `step` that follows the embedding. `x` is [batch, time, width]."""
        if self.config.input_feeding:
            x = tf.concat([x, state.features[:, None]], axis=-1)
        layers = []
        for layer, layer_state in zip(self.decoder, state.layers, strict=True):
            x, layer_state = run_from_state(layer, x, layer_state, dropped)
            layers.append(layer_state)
        weights = None
        if self.config.attention:
            context, weights = self.attention(x, memory)
            x = self.combine(tf.concat([x, context], axis=-1))
        if self.config.normalise:
            x = self.output_norm(x)
        x = self.output_dropout(x, training=training)
        return x, DecoderState(layers, x[:, -1]), weights
